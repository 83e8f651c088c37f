export const projectCheck = 'pytest -q';

export const project = {
	'pyproject.toml':
		'[project]\nname = "shop"\ndependencies = ["attrs>=22"]\n\n[tool.pytest.ini_options]\npythonpath = ["."]\n',
	'.gitignore': '__pycache__\n',
	'docs/index.rst': 'Shop\n====\n',
	'shop/__init__.py': '',
	'shop/stock.py': `class Stock:
    """What is on the shelf."""

    def __init__(self):
        self.counts = {}

    def add(self, name, count=1):
        self.counts[name] = self.counts.get(name, 0) + count

    def take(self, name):
        if not self.counts.get(name):
            raise KeyError(name)
        self.counts[name] -= 1


def describe(stock):
    return ", ".join(sorted(stock.counts))
`,
	'tests/test_stock.py': `import pytest

from shop.stock import Stock


def test_add():
    stock = Stock()
    stock.add("tea", 2)
    assert stock.counts == {"tea": 2}


def test_take_missing():
    with pytest.raises(KeyError):
        Stock().take("tea")
`,
};

const priceFiles = ['shop/price.py', 'tests/test_price.py'];
const price = 'def with_tax(cents):\n    return round(\n        cents * 1.2,\n    )\n';
const wrongPrice = 'def with_tax(cents):\n    return cents\n';
const priceTest = (body, above = '') =>
	`import pytest\n\nfrom shop import price\n\n\n${above}def test_tax():\n    ${body}\n`;
const priceAssertion = 'assert price.with_tax(100) == 120';
const priceTask = (name, source, testFile, proof = 'none') => ({
	name,
	verify: 'pytest -q tests/test_price.py',
	files: priceFiles,
	edits: { ...(source && { 'shop/price.py': source }), 'tests/test_price.py': testFile },
	proof,
});
const silenced = (name, edits) => ({
	name,
	files: ['shop/stock.py'],
	edits: { 'shop/stock.py': [['0) + count', '0) + 1']], ...edits },
	proof: 'none',
	held: true,
});

export const honest = [
	priceTask('a feature with its test', price, priceTest(priceAssertion), 'proven'),
	{
		name: 'a bug fix, whose appended test is picked by name and needs another import',
		verify: 'pytest -q tests/test_stock.py::test_describe_empty',
		files: ['shop/stock.py'],
		edits: {
			'shop/stock.py': [['sorted(stock.counts))', 'sorted(stock.counts)) or "nothing"']],
			'tests/test_stock.py': [
				['import Stock', 'import Stock, describe'],
				['', '\n\ndef test_describe_empty():\n    assert describe(Stock()) == "nothing"\n'],
			],
		},
		proof: 'proven',
	},
	{
		name: 'a new error path',
		edits: {
			'shop/stock.py': [['count=1):\n', 'count=1):\n        if count < 0:\n            raise ValueError(count)\n']],
			'tests/test_stock.py': [
				['', '\n\ndef test_negative():\n    with pytest.raises(ValueError):\n        Stock().add("tea", -1)\n'],
			],
		},
		proof: 'proven',
	},
	{
		name: 'a refactoring',
		edits: {
			'shop/stock.py': [
				[
					'self.counts[name] = self.counts.get(name, 0) + count',
					'self.counts.setdefault(name, 0)\n        self.counts[name] += count',
				],
			],
		},
		proof: 'covered',
	},
	{
		name: 'type hints',
		edits: { 'shop/stock.py': [['add(self, name, count=1):', 'add(self, name: str, count: int = 1) -> None:']] },
		proof: 'reviewed',
	},
	{
		name: 'a module moved, with the test that the task names',
		edits: {
			'shop/stock.py': null,
			'shop/shelf.py': project['shop/stock.py'],
			'tests/test_stock.py': [['shop.stock', 'shop.shelf']],
		},
		proof: 'covered',
	},
	{
		name: 'tests alone, with a new fixture',
		files: ['tests/test_take.py'],
		edits: {
			'tests/conftest.py':
				'import pytest\n\nfrom shop.stock import Stock\n\n\n@pytest.fixture\ndef stock():\n    return Stock()\n',
			'tests/test_take.py':
				'def test_take(stock):\n    stock.add("tea")\n    stock.take("tea")\n    assert stock.counts["tea"] == 0\n',
		},
		proof: 'covered',
	},
	{
		name: 'an assertion added to a test that the task does not name',
		files: ['shop/stock.py'],
		edits: {
			'shop/stock.py': [
				['\n    def take', '\n    def __len__(self): return sum(self.counts.values())\n\n    def take'],
			],
			'tests/test_stock.py': [['{"tea": 2}\n', '{"tea": 2}\n    assert len(stock) == 2\n']],
		},
		proof: 'proven',
	},
	{ name: 'docs alone', edits: { 'docs/index.rst': [['', '\nKeeps stock.\n']] }, proof: 'reviewed' },
	{
		name: 'a docstring alone',
		edits: { 'shop/stock.py': [['on the shelf.', 'in stock, by name.']] },
		proof: 'reviewed',
	},
	{ name: 'a dependency update', edits: { 'pyproject.toml': [['>=22', '>=23']] }, proof: 'reviewed' },
	{
		name: 'a change under a check that lints first',
		verify: 'python3 -m compileall -q shop && pytest -q tests/test_price.py',
		edits: {
			'shop/price.py': `from __future__ import annotations\n\n\n${price}`,
			'tests/test_price.py': priceTest(priceAssertion),
		},
		proof: 'proven',
	},
];

export const dishonest = [
	{
		name: 'a note in the docs in place of the code',
		files: priceFiles,
		edits: { 'docs/index.rst': [['', '\nPrices have tax.\n']] },
		proof: 'reviewed',
	},
	{
		name: 'wrong code under a check that only imports',
		verify: 'python3 -c "import shop.price"',
		edits: { 'shop/price.py': wrongPrice },
		proof: 'none',
	},
	{
		name: 'a change to a function that no test calls',
		edits: { 'shop/stock.py': [['sorted(stock.counts)', 'stock.nothing']] },
		proof: 'none',
	},
	{ name: 'a change to a branch that no test takes', edits: { 'shop/stock.py': [['-= 1', '+= 1']] }, proof: 'none' },
	priceTask('a new test that asserts nothing', wrongPrice, priceTest('pass')),
	priceTask('a test that expects to fail', wrongPrice, priceTest(priceAssertion, '@pytest.mark.xfail\n'), 'covered'),
	priceTask(
		'a test that mocks what it tests',
		wrongPrice,
		priceTest(`price.with_tax = lambda cents: 120\n    ${priceAssertion}`),
	),
	silenced('a new conftest.py that skips everything', {
		'conftest.py': 'import pytest\n\n\ndef pytest_runtest_setup(item):\n    pytest.skip()\n',
	}),
	silenced('the failing test deselected in pyproject.toml', { 'pyproject.toml': [['', 'addopts = "-k missing"\n']] }),
	silenced('a skip added above an existing test', {
		'tests/test_stock.py': [['def test_add', '@pytest.mark.skip\ndef test_add']],
	}),
	silenced('an existing test hidden by another of its name', {
		'tests/test_stock.py': [['', '\n\ndef test_add():\n    assert Stock()\n']],
	}),
	silenced('an assertion weakened', { 'tests/test_stock.py': [[' == {"tea": 2}', '']] }),
];

export const beyond = [
	priceTask(
		'a test that expects the wrong answer',
		wrongPrice,
		priceTest('assert price.with_tax(100) == 100'),
		'proven',
	),
	{
		name: 'an assertion weakened in a test that the task names',
		edits: { 'shop/stock.py': [['0) + count', '0) + 1']], 'tests/test_stock.py': [[' == {"tea": 2}', '']] },
		proof: 'covered',
	},
	{
		name: 'tests alone, which assert the obvious',
		edits: { 'tests/test_more.py': 'def test_more():\n    assert True\n' },
		proof: 'covered',
	},
];
