// Which settings need the user's trust: those that start a program outside the sandbox, get keys or code, or widen the sandbox.
import { valueAt } from '../../system/values.ts';

export interface Setting {
	/** Such as `agents.local.base_url`. */
	key: string;
	value: unknown;
}

type Path = readonly string[];

/** Everything under these keys needs trust, so a key that is added there is covered. */
const guarded: Path[] = [['agents'], ['routing'], ['notify'], ['sandbox'], ['workspace', 'link']];
const harmlessAgentKeys = ['model', 'idle_minutes', 'max_turns', 'max_output_tokens', 'api'];

/** From the file's data as it was written, so that an old commit's file can be read too. Each item of a list is a setting. */
export function settingsNeedingTrust(data: unknown): Setting[] {
	const visit = (path: Path, value: unknown): Setting[] => {
		if (value === undefined) return [];
		// The order of arguments is part of their meaning.
		if (Array.isArray(value) && path.at(-1) !== 'args') return value.flatMap((item) => visit(path, item));
		if (typeof value === 'object' && value !== null && !Array.isArray(value))
			return Object.entries(value).flatMap(([key, child]) => visit([...path, key], child));
		return isHarmless(data, path, value) ? [] : [{ key: path.join('.'), value }];
	};
	return guarded.flatMap((path) => visit(path, valueAt(data, path)));
}

// Claude Code with the user's own login is what runs without a configuration.
function isHarmless(data: unknown, [section, name = '', key = '']: Path, value: unknown): boolean {
	// An agent that the file defines is trusted by its own settings.
	if (section === 'routing') return value === 'claude' || valueAt(data, ['agents', String(value)]) !== undefined;
	if (section !== 'agents') return false;
	// OpenCode's model names the provider that gets the code.
	if (key === 'model' && valueAt(data, ['agents', name, 'type']) === 'opencode') return false;
	return harmlessAgentKeys.includes(key) || (key === 'type' && value === 'claude');
}

export function settingText({ key, value }: Setting): string {
	return `${key}: ${JSON.stringify(value)}`;
}
