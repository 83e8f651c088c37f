// The lock on the model. It exists to catch a silent switch, so a name that says nothing never trips it.
import { defaultModel } from '../../project/config/planner.ts';
import type { Failure } from '../agent.ts';
import { brief, cannotPay, isSpendingCap } from '../failures.ts';
import { notOffered, wrongModel } from './failures.ts';
import type { Message } from './messages.ts';

interface Identity {
	family: string;
	version: string | undefined;
	date: string | undefined;
}

const families = 'opus|sonnet|haiku|fable|mythos|gpt|gemini|llama|qwen|deepseek|glm|kimi|mistral|grok';

/** `opus-4-5-20250101` is no model id, but people use it for Opus 4.5. */
export function normalizeModel(model: string): string {
	return /^(claude-)?opus-4-5-20250101$/.test(model) ? defaultModel : model;
}

/** False only when both names say what they are, in any provider's spelling, and disagree. */
export function isSameModel(asked: string, answered: string): boolean {
	const [wanted, got] = [identityOf(asked), identityOf(answered)];
	if (!wanted || !got) return true;
	return (['family', 'version', 'date'] as const).every((key) => !wanted[key] || !got[key] || wanted[key] === got[key]);
}

/** Undefined for a name such as `best`, a profile's ARN or most deployments'. */
function identityOf(model: string): Identity | undefined {
	const name = model.toLowerCase().replace(/[._@ ]/g, '-');
	const [, before, family, after] =
		new RegExp(`(?:claude-(\\d(?:-\\d)?)-)?(?<![a-z])(${families})(?![a-z])(?:-?(\\d(?:-\\d{1,2})?)(?!\\d))?`).exec(
			name,
		) ?? [];
	if (!family) return undefined;
	// The number in a deployment called `opus-2` is no version.
	const version = before ?? (name.includes('claude') || after?.includes('-') ? after : undefined);
	return { family, version: version?.replace(/-0$/, ''), date: version && /-(20\d{6})(?!\d)/.exec(name)?.[1] };
}

/** Follows the lines of one process. */
export class ModelLock {
	private readonly asked: string;
	private aliases: string[] = [];
	private resolved: string | undefined;
	private firstAnswer: string | undefined;

	constructor(asked: string) {
		this.asked = asked;
	}

	/** Gives a failure if another model has taken over. */
	read(message: Message): Failure | undefined {
		if (message.type === 'control_response') {
			const offered = message.response.response?.models?.map(({ value }) => value.toLowerCase());
			this.aliases = offered?.filter((name) => !identityOf(name)?.version) ?? this.aliases;
		} else if (message.type === 'system') {
			if (message.subtype === 'model_fallback') {
				const { content = '', fallback_model } = message;
				// It takes the refusal at a spending cap for the model's own.
				return isSpendingCap(content)
					? cannotPay(brief(content.replace(/^.*?\(|\)$/g, '')))
					: wrongModel(this.asked, fallback_model);
			}
			if (message.subtype === 'init' && message.model) return this.resolve(message.model);
		} else if ((message.type === 'stream_event' || message.type === 'assistant') && !message.parent_tool_use_id)
			return this.check(message.type === 'assistant' ? message.message.model : message.event.message?.model);
		return undefined;
	}

	// An alias on offer means what the user mapped it to. For a retired or forbidden model, Claude Code picks another unasked.
	private resolve(model: string): Failure | undefined {
		this.resolved = model;
		const isAlias = this.aliases.includes(this.asked.toLowerCase().replace(/\[\w+\]$/, ''));
		return isAlias || isSameModel(this.asked, model) ? undefined : notOffered(this.asked);
	}

	private check(answered: string | undefined): Failure | undefined {
		// Claude Code words its own errors as replies of this model.
		if (answered === undefined || answered === '<synthetic>') return undefined;
		if (identityOf(answered)) this.firstAnswer ??= answered;
		const isSame = [this.resolved ?? this.asked, this.firstAnswer ?? answered].every((model) =>
			isSameModel(model, answered),
		);
		return isSame ? undefined : wrongModel(this.asked, answered);
	}
}
