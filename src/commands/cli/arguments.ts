import { parseArgs } from 'node:util';
import { type FuelError, usageError } from '../../system/errors.ts';
import { closest } from '../../system/words.ts';
import { type CommandSpec, globalOptions, type OptionSpec } from './spec.ts';

type Value = string | number | boolean | (string | number)[] | undefined;

export interface ParsedArguments {
	args: Record<string, Value>;
	options: Record<string, Value>;
}

export function parseArguments(command: CommandSpec, argv: string[]): ParsedArguments {
	const specs = new Map<string, OptionSpec>(Object.entries({ ...command.options, ...globalOptions }));
	const wrong = (message: string): FuelError => usageError(message, `See \`fuel ${command.name} --help\`.`);
	const convert = (label: string, spec: Pick<OptionSpec, 'choices' | 'range'>, text: string): string | number => {
		const problem = checkValue(spec, text);
		if (problem) throw wrong(`${label} takes ${problem}, not "${text}".`);
		return spec.range ? Number(text) : text;
	};
	const { tokens, positionals } = parseArgs({
		args: argv,
		strict: false,
		tokens: true,
		options: Object.fromEntries(
			[...specs].map(([name, { value, short }]) => [
				name,
				{ type: value ? 'string' : 'boolean', ...(short && { short }) },
			]),
		),
	});

	const options: Record<string, Value> = {};
	for (const [name, spec] of specs) options[name] = spec.value ? undefined : false;
	for (const token of tokens) {
		if (token.kind !== 'option') continue;
		const spec = specs.get(token.name);
		if (!spec) {
			const guess = token.rawName.startsWith('--') ? closest(token.name, [...specs.keys()]) : undefined;
			const advice = guess ? `Did you mean --${guess}?` : 'Put -- before text that starts with a dash.';
			throw wrong(`\`fuel ${command.name}\` has no option ${token.rawName}. ${advice}`);
		}
		if (!spec.value) {
			if (token.value !== undefined) throw wrong(`${token.rawName} takes no value.`);
			options[token.name] = true;
			continue;
		}
		const tookNextOption = !token.inlineValue && token.value?.startsWith('--') && specs.has(token.value.slice(2));
		if (token.value === undefined || tookNextOption) throw wrong(`${token.rawName} needs a value (${spec.value}).`);
		const value = convert(`--${token.name}`, spec, token.value);
		const earlier = options[token.name];
		options[token.name] = spec.multiple ? [...(Array.isArray(earlier) ? earlier : []), value] : value;
	}

	const args: Record<string, Value> = {};
	if (options.help) return { args, options };
	for (const [name, spec] of Object.entries(command.args ?? {})) {
		const values = positionals
			.splice(0, spec.multiple ? positionals.length : 1)
			.map((text) => convert(name.toUpperCase(), spec, text));
		if (values.length === 0 && !spec.optional) throw wrong(`\`fuel ${command.name}\` needs ${name.toUpperCase()}.`);
		args[name] = spec.multiple ? values : values[0];
	}
	if (positionals.length > 0)
		throw wrong(`Unexpected argument "${positionals[0]}". Put quotes around text that has spaces.`);
	return { args, options };
}

/** What the value should have been, if it is wrong. */
function checkValue({ choices, range }: Pick<OptionSpec, 'choices' | 'range'>, text: string): string | undefined {
	if (choices && !choices.includes(text)) return `one of ${choices.join(', ')}`;
	if (!range) return undefined;
	const isNumber = (range.fractional ? /^(\d+\.?\d*|\.\d+)$/ : /^\d+$/).test(text);
	if (isNumber && Number(text) >= range.min && Number(text) <= (range.max ?? Number.MAX_SAFE_INTEGER)) return undefined;
	const bounds = range.max === undefined ? `of ${range.min} or more` : `from ${range.min} to ${range.max}`;
	return `a ${range.fractional ? '' : 'whole '}number ${bounds}`;
}
