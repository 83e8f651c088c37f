// Words every way in which Claude Code fails.
import { tmpdir } from 'node:os';
import type { Failure } from '../agent.ts';
import {
	brief,
	cannotPay,
	crashed,
	cutOff,
	isSpendingCap,
	lastWords,
	refused,
	requestFailed,
	stopped,
	usageLimit,
} from '../failures.ts';
import type { Ended } from '../json-lines.ts';
import type { ResultMessage } from './messages.ts';

const oldestVersion = '2.1.300';
const update = `Fuel needs Claude Code ${oldestVersion} or later: run \`claude update\`.`;

/** What earlier lines of the turn said about an error. */
export interface ErrorClues {
	code?: string;
	resetsAt?: number;
}

export function missingProgram(name: string): Failure {
	return {
		kind: 'unavailable',
		message: name === 'claude' ? 'Claude Code was not found on PATH.' : `Claude Code was not found at ${name}.`,
		hint: 'Install it with `npm install -g @anthropic-ai/claude-code`, or set FUEL_CLAUDE_BIN to its path.',
	};
}

export function noShell(): Failure {
	return {
		kind: 'unavailable',
		message: `Claude Code's shell is a script in ${tmpdir()}, where programs are not allowed to run.`,
		hint: 'Set TMPDIR to a folder that is not mounted with noexec.',
	};
}

export function tooOld(version: string | undefined): Failure | undefined {
	const isOld =
		version !== undefined && /^\d/.test(version) && version.localeCompare(oldestVersion, 'en', { numeric: true }) < 0;
	return isOld ? { kind: 'unavailable', message: `Claude Code ${version} is too old.`, hint: update } : undefined;
}

export function notLoggedIn(detail = ''): Failure {
	return {
		kind: 'login',
		message: `Claude Code is not logged in, or its key was refused${detail ? `: ${brief(detail)}` : '.'}`,
		hint: 'Run `claude` and log in, or set a valid ANTHROPIC_API_KEY.',
	};
}

export function wrongModel(asked: string, answered: string | undefined): Failure {
	return {
		kind: 'model',
		message: `Fuel asked for ${asked}, but ${answered ?? 'another model'} answered, so it stopped.`,
		hint: 'Check any proxy or provider setting that maps models, or name another model.',
	};
}

export function notOffered(model: string | undefined): Failure {
	return {
		kind: 'model',
		isNotOffered: true,
		message: `The model ${model ?? 'that Claude Code chose'} is not offered to this account.`,
		hint: 'Name another model, such as `opus`.',
	};
}

export function died(ended: Ended): Failure {
	const { startError, stderr } = ended;
	if (startError)
		return {
			kind: 'unavailable',
			message: `Claude Code could not be started (${startError}).`,
			hint: 'Check that `claude --version` works.',
		};
	if (/unknown option|option '.*' argument/.test(stderr))
		return {
			kind: 'unavailable',
			message: `This Claude Code does not support the options that Fuel needs: ${lastWords(stderr)}`,
			hint: update,
		};
	return crashed('Claude Code', 'claude', ended);
}

/** Undefined for a turn that ended well. `subtype` alone does not say: it is "success" for most errors. */
export function failureOf(result: ResultMessage, clues: ErrorClues, model: string | undefined): Failure | undefined {
	const { subtype = '', terminal_reason: reason = '', api_error_status: status } = result;
	if (reason.startsWith('aborted')) return stopped;
	if (!result.is_error && !subtype.startsWith('error')) return undefined;
	// The caller sees a missing output, and asks again.
	if (subtype === 'error_max_structured_output_retries') return undefined;
	const said = brief(result.result ?? result.errors?.join(' ') ?? subtype);
	if (subtype.startsWith('error_max_')) return { kind: 'budget', message: `Claude Code reached its limit: ${said}` };
	if (clues.code === 'authentication_failed' || status === 401) return notLoggedIn(said);
	if (clues.resetsAt) return usageLimit(said, clues.resetsAt);
	if (clues.code === 'billing_error' || isSpendingCap(said)) return cannotPay(said);
	if (result.stop_reason === 'refusal') return refused(said);
	if (clues.code === 'max_output_tokens') return cutOff(said);
	if (clues.code === 'model_not_found' || status === 404) return notOffered(model);
	if (reason === 'prompt_too_long' || reason === 'blocking_limit' || status === 413)
		return { kind: 'too_long', message: 'The conversation is too long for the model.' };
	if (clues.code === 'rate_limit' || status === 429) return usageLimit(said);
	const isOutage = clues.code === 'server_error' || clues.code === 'overloaded' || (status ?? 0) >= 500;
	return { ...requestFailed(said, isOutage), status };
}
