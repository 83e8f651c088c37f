// The failures that all agents share.
import { oneLine } from '../system/words.ts';
import type { Failure, Usage } from './agent.ts';
import type { Ended } from './json-lines.ts';

export const stopped: Failure = { kind: 'aborted', message: 'Stopped.' };
/** Its words make it an outage. */
export const unfinished = 'The server disconnected before its reply was complete.';
export const noUsage: Usage = { costUsd: 0, inputTokens: 0, outputTokens: 0 };

const capWords =
	/spend(ing)?[ _](limit|cap)|API usage limits|organization_usage_limit|insufficient_quota|credit.balance|^quota exceeded\. check your plan/i;
const resetWords = /(try again|retry|resets?) (at|in|after) \d/i;
const outageWords =
	/overloaded|at capacity|high demand|server_error|unavailable|disconnected|terminated|timed out|fetch failed|connection (error|failed|refused|reset)|(cannot|unable to) connect|\bECONN/i;

export function missingKey(variable: string | undefined, env: NodeJS.ProcessEnv): Failure | undefined {
	if (variable === undefined || env[variable]?.trim()) return undefined;
	return {
		kind: 'login',
		message: `The environment variable ${variable} is not set.`,
		hint: `Set ${variable} to your API key, or change the agent's api_key_env in .fuel/config.yaml.`,
	};
}

/** Sorts an API's error by its status, or by its words where the status is missing or says too little. */
export function apiFailure(who: string, status: number | undefined, text: string, loginHint: string): Failure {
	const said = brief(text);
	if (status === 401 || /api key not valid|invalid api key|log ?in again|sign in again/i.test(text))
		return { kind: 'login', message: `${who} is not logged in, or its key was refused: ${said}`, hint: loginHint };
	if (/limit|quota/i.test(text) && resetWords.test(text)) return usageLimit(said);
	if (status === 402 || isSpendingCap(text)) return cannotPay(said);
	if (status === 403 || status === 404 || /model_not_found|ModelNotFound/.test(text)) {
		return {
			kind: 'model',
			message: `${who} has no such model, or your account can't use it: ${said}`,
			hint: "Check the agent's model and base_url in .fuel/config.yaml.",
		};
	}
	if (status === 429 || /usage limit|RESOURCE_EXHAUSTED|exhausted your/i.test(text)) return usageLimit(said);
	if (status === 413 || /context.(length|window|size)|prompt is too long/i.test(text))
		return { kind: 'too_long', message: `The conversation is too long for the model: ${said}` };
	if (/content.filter|safety reasons|PROHIBITED_CONTENT/i.test(text)) return refused(said);
	if (/max_output_tokens|MAX_TOKENS/.test(text) && status === undefined) return cutOff(said);
	const isOutage = status === undefined ? outageWords.test(text) : status >= 500 || status === 408;
	return requestFailed(said, isOutage);
}

export function usageLimit(said: string, resetsAt?: number): Failure {
	const hint = `Try again ${resetsAt ? `after ${new Date(resetsAt).toLocaleString()}` : 'later'}.`;
	return { kind: 'usage_limit', message: `A usage limit was reached: ${said}`, hint, resetsAt };
}

/** Unlike a usage limit, it does not lift within hours. */
export function isSpendingCap(text: string): boolean {
	return capWords.test(text);
}

export function cannotPay(said: string): Failure {
	const hint = 'Add credit or raise the spending cap, or use another key or login.';
	return { kind: 'login', message: `The account is out of credit or over its spending cap: ${said}`, hint };
}

export function requestFailed(said: string, isOutage: boolean): Failure {
	return { kind: 'api', isOutage, message: `The request failed: ${said}`, hint: 'Check the connection and try again.' };
}

export function refused(said: string): Failure {
	const message = `The model refused${said ? `: ${said}` : '.'}`;
	return { kind: 'api', message, hint: 'Reword the request, or give it to another model.' };
}

export function cutOff(said: string): Failure {
	const message = `The model's reply was cut off at its length limit${said ? `: ${said}` : '.'}`;
	return { kind: 'api', message, hint: 'Split the task, or raise the output limit.' };
}

export function overBudget(who: string, usd: number): Failure {
	return { kind: 'budget', message: `${who} reached its limit of $${usd.toFixed(2)}.` };
}

export function silent(who: string, milliseconds: number): Failure {
	const message = `${who} said nothing for ${milliseconds / 1000} seconds, so Fuel stopped it.`;
	return { kind: 'silent', message, hint: 'Try again.' };
}

export function crashed(
	who: string,
	command: string,
	{ exitCode, signal, stderr, problem }: Ended,
	when = '',
): Failure {
	const said = lastWords(stderr);
	const how = signal ? `was ended by ${signal}` : `exited with code ${exitCode}`;
	return {
		kind: 'crashed',
		message: problem
			? `${who}'s output could not be read: ${problem}.`
			: `${who} ${how}${when}${said ? `: ${said}` : '.'}`,
		hint: `Try again. If it repeats, check that \`${command}\` works on its own.`,
	};
}

export function lastWords(stderr: string): string {
	return brief(stderr.trim().split('\n').slice(-3).join(' '));
}

/** One short line. It is cut between words, as half of a key would escape redaction. */
export function brief(text: string): string {
	return oneLine(text.length > 600 ? `${text.slice(0, 600).replace(/[\w-]*$/, '')}…` : text);
}
