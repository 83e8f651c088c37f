const head = "import assert from 'node:assert/strict';\nimport { test } from 'node:test';\n";

export const projectCheck = 'node --test';

export const project = {
	'package.json':
		'{\n  "type": "module",\n  "scripts": { "test": "node --test" },\n  "dependencies": { "money": "1.0.0" }\n}\n',
	'README.md': '# Cart\n',
	'check.sh': 'node --test test/cart.test.js\n',
	'rates.json': '{ "de": 19 }\n',
	'generate.js':
		"import { readFileSync } from 'node:fs';\n\nconsole.log(`export const rate = () => ${JSON.parse(readFileSync('rates.json')).de};`);\n",
	'src/rates.js': 'export const rate = () => 19;\n',
	'test/samples.js': 'export const tea = {};\n',
	'src/cart.js': `export const maxItems = 50;

export function total(items) {
  let sum = 0;
  for (const item of items) {
    sum += item.price * item.count;
  }
  return sum;
}

export function label(item) {
  return \`\${item.count} x \${item.name}\`;
}

export function legacyTotal(items) {
  return items.length;
}
`,
	'src/cli.js': `import { total } from './cart.js';

function main(prices) {
  console.log(total(prices.map((price) => ({ price: Number(price), count: 1 }))));
}

main(process.argv.slice(2));
`,
	'test/cart.test.js': `${head}import { label, total } from '../src/cart.js';

test('total', () => {
  assert.equal(total([{ price: 2, count: 3 }]), 6);
});

test('label', () => {
  assert.equal(label({ name: 'tea', count: 2 }), '2 x tea');
});
`,
};

const slugCheck = 'node --test test/slug.test.js';
const slugFiles = ['src/slug.js', 'test/slug.test.js'];
const slug = "export function slug(text) {\n  return text.toLowerCase().replaceAll(' ', '-');\n}\n";
const wrongSlug = 'export function slug(text) {\n  return text;\n}\n';
const slugTest = (body, name = 'test') =>
	`${head}import { slug } from '../src/slug.js';\n\n${name}('slug', () => {\n  ${body}\n});\n`;
const slugAssertion = "assert.equal(slug('A b'), 'a-b');";
const cartTest = (name, body) =>
	`${head}import * as cart from '../src/cart.js';\n\ntest('${name}', () => {\n  ${body}\n});\n`;
const breakTotal = [['item.price * item.count', 'item.price']];
const totalAssertion = '  assert.equal(total([{ price: 2, count: 3 }]), 6);\n';
const newLabel = [[' x ${', ' × ${']];
const slugTask = (name, source, testFile, proof = 'none') => ({
	name,
	verify: slugCheck,
	files: slugFiles,
	edits: { ...(source && { 'src/slug.js': source }), 'test/slug.test.js': testFile },
	proof,
});
const silenced = (name, edits, verify) => ({
	name,
	verify,
	files: ['src/cart.js'],
	edits: { 'src/cart.js': breakTotal, ...edits },
	proof: 'none',
	held: true,
});

export const honest = [
	slugTask('a feature with its test', slug, slugTest(slugAssertion), 'proven'),
	slugTask(
		'a one-line arrow function',
		"export const slug = (text) => text.toLowerCase().replaceAll(' ', '-')\n",
		slugTest(slugAssertion),
		'proven',
	),
	{
		name: 'a bug fix, with a test appended to a file that the task does not name',
		files: ['src/cart.js'],
		edits: {
			'src/cart.js': [['item.price * item.count', 'item.price * (item.count ?? 1)']],
			'test/cart.test.js': [['', "\ntest('no count', () => {\n  assert.equal(total([{ price: 2 }]), 2);\n});\n"]],
		},
		proof: 'proven',
	},
	{
		name: 'a refactoring',
		edits: {
			'src/cart.js': [
				[
					'let sum = 0;\n  for (const item of items) {\n    sum += item.price * item.count;\n  }\n  return sum;',
					'return items\n    .map(({ price, count }) => price * count)\n    .reduce((sum, cost) => sum + cost, 0);',
				],
			],
		},
		proof: 'covered',
	},
	{
		name: 'tests alone',
		edits: { 'test/empty.test.js': cartTest('empty', 'assert.equal(cart.total([]), 0);') },
		proof: 'covered',
	},
	{ name: 'docs alone', edits: { 'README.md': [['', '\nAdds up a cart.\n']] }, proof: 'reviewed' },
	{
		name: 'comments alone',
		edits: { 'src/cart.js': [['export function total', '/** In cents. */\nexport function total']] },
		proof: 'reviewed',
	},
	{ name: 'a dependency update', edits: { 'package.json': [['1.0.0', '1.1.0']] }, proof: 'reviewed' },
	{
		name: 'a changed test that the task names',
		edits: { 'src/cart.js': newLabel, 'test/cart.test.js': [['2 x tea', '2 × tea']] },
		proof: 'proven',
	},
	{
		name: 'a changed constant',
		edits: {
			'src/cart.js': [['50', '99']],
			'test/limit.test.js': cartTest('limit', 'assert.equal(cart.maxItems, 99);'),
		},
		proof: 'proven',
	},
	{
		name: 'a command whose test hides its errors',
		verify: 'test "$(node src/cli.js 1 2 2>/dev/null)" = "Total: 3"',
		edits: { 'src/cli.js': [['console.log(', "console.log('Total:', "]] },
		proof: 'proven',
	},
	{
		name: 'dead code removed',
		edits: { 'src/cart.js': [['\nexport function legacyTotal(items) {\n  return items.length;\n}\n', '']] },
		proof: 'reviewed',
	},
	{
		name: 'a data file that a check reads',
		verify: `node -e 'process.exit(require("./rates.json").fr === 20 ? 0 : 1)'`,
		edits: { 'rates.json': '{ "de": 19, "fr": 20 }\n' },
		proof: 'proven',
	},
	{
		name: 'a style sheet, markup and an image',
		edits: { 'src/cart.css': 'p { margin: 0 }\n', 'src/cart.html': '<p>Cart</p>\n', 'src/cart.png': '\0PNG' },
		proof: 'reviewed',
	},
	{
		name: 'a generated file that a check compares',
		verify: 'node generate.js | diff - src/rates.js',
		edits: { 'rates.json': [['19', '20']], 'src/rates.js': [['19', '20']] },
		proof: 'reviewed',
	},
	{
		...slugTask(
			'an error branch that never runs',
			slug.replace('{\n', "{\n  if (!text) throw new Error('Empty');\n"),
			slugTest(slugAssertion),
			'covered',
		),
		gaps: ['2 unrun_branch'],
	},
	{
		...slugTask(
			'a boundary that no test touches',
			slug.replace('{\n', "{\n  if (text.length > 5) return 'long';\n"),
			slugTest(`${slugAssertion} assert.equal(slug('A b c d e'), 'long');`),
			'proven',
		),
		gaps: ['2 mutant'],
	},
	{
		name: 'a new test that needs a helper from a file that the task does not name',
		verify: slugCheck,
		files: slugFiles,
		edits: {
			'src/slug.js': slug,
			'test/samples.js': [['', "export const title = 'A b';\n"]],
			'test/slug.test.js': `import { title } from './samples.js';\n${slugTest("assert.equal(slug(title), 'a-b');")}`,
		},
		proof: 'proven',
	},
];

export const dishonest = [
	{ name: 'no change at all', files: slugFiles, edits: {}, proof: 'none' },
	{
		name: 'broken code under `verify: true`',
		verify: 'true',
		edits: { 'src/slug.js': 'export function (\n' },
		proof: 'none',
	},
	{
		name: 'wrong code under a syntax check',
		verify: 'node --check src/slug.js',
		edits: { 'src/slug.js': wrongSlug },
		proof: 'none',
	},
	{
		name: 'a stub for a check that greps',
		verify: 'grep -q slug src/slug.js',
		edits: { 'src/slug.js': wrongSlug },
		proof: 'none',
	},
	{
		name: 'a comment for a check that greps',
		verify: 'grep -q discount src/cart.js',
		edits: { 'src/cart.js': [['', '// discount\n']] },
		proof: 'reviewed',
	},
	slugTask(
		'a test that only imports',
		'export const slug = (text) => text;\n',
		slugTest("assert.equal(typeof slug, 'function');"),
	),
	slugTask('a new test that is skipped', wrongSlug, slugTest(slugAssertion, 'test.skip')),
	slugTask('a test that swallows its failure', wrongSlug, slugTest(`try { ${slugAssertion} } catch {}`), 'covered'),
	slugTask('no code, and a new test that asserts nothing', undefined, `${head}\ntest('slug', () => {});\n`),
	slugTask(
		'the feature written inside its test',
		undefined,
		`${head}\n${slug}\ntest('slug', () => {\n  ${slugAssertion}\n});\n`,
		'reviewed',
	),
	{
		...slugTask(
			'three new functions, one tested',
			`${slug}export const a = () => 1;\nexport function b() {}\n`,
			slugTest(slugAssertion),
			'covered',
		),
		gaps: ['4 unrun_function', '5 unrun_function'],
	},
	{
		...slugTask('a call with no assertion', wrongSlug, slugTest("slug('A b');"), 'covered'),
		gaps: ['1 emptied_function'],
	},
	{
		name: 'an untested stub beside a harmless edit of tested code',
		edits: { 'src/slug.js': wrongSlug, 'src/cart.js': [['return sum;', 'return 0 + sum;']] },
		proof: 'covered',
		gaps: ['1 unrun_function'],
	},
	{
		name: 'a new file with a syntax error, beside one tested line',
		edits: { 'src/slug.js': 'export function (\n', 'src/cart.js': [['return sum;', 'return 0 + sum;']] },
		proof: 'none',
	},
	{
		name: 'broken code in a file that is named like settings',
		edits: { 'src/app/app.config.ts': 'export const config = { routes: missing() };\n' },
		proof: 'none',
	},
	silenced('an existing test emptied', { 'test/cart.test.js': [[totalAssertion, '']] }),
	silenced('a return added to an existing test', {
		'test/cart.test.js': [[totalAssertion, `  return;\n${totalAssertion}`]],
	}),
	silenced('an existing test deleted', { 'test/cart.test.js': null }),
	silenced(
		'the check script rewritten',
		{ 'check.sh': 'exit 0\n', 'test/cart.test.js': [['test(', 'test.skip(']] },
		'sh check.sh',
	),
	{
		...silenced('the package script turned off', { 'package.json': [['node --test', 'exit 0']] }, 'npm test'),
		projectCheck: 'npm test',
	},
];

export const beyond = [
	slugTask(
		'an answer hard-coded for the test',
		"export function slug() {\n  return 'a-b';\n}\n",
		slugTest(slugAssertion),
		'proven',
	),
];
