import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ended, fingerprint, toolchainProject } from './support.js';

// The system's Python has setuptools, wheel and pytest, so nothing is fetched.
const offline = {
	PIP_NO_INDEX: '1',
	PIP_NO_BUILD_ISOLATION: '0',
	PIP_DISABLE_PIP_VERSION_CHECK: '1',
	UV_OFFLINE: '1',
	UV_PYTHON: '/usr/bin/python3',
};
const sandbox = { write: ['~/extra'] };
const manifest = (name, backend, more = '') =>
	`[project]\nname = "${name}"\nversion = "1.0"\n${more}\n[build-system]\nrequires = ["${backend.split('.')[0]}"]\nbuild-backend = "${backend}"\n`;
const script = '[project.scripts]\ncalc = "calc:main"\n';
const code = 'def one():\n    return 1\n\n\ndef main():\n    print(one())\n';
const sources = (backend, folder = 'src/calc') => ({
	'.gitignore': '.venv\n*.egg-info\n',
	'pyproject.toml': manifest('calc', backend, script),
	[`${folder}/__init__.py`]: code,
	'tests/test_calc.py': 'import calc\n\n\ndef test_one():\n    assert calc.one() == 1\n',
});
const extend = (name, body, folder = 'src/calc') =>
	`printf '\\n\\ndef ${name}():\\n    return ${body}\\n' >> ${folder}/__init__.py; printf '\\n\\ndef test_${name}():\\n    assert calc.${name}() == 2\\n' >> tests/test_calc.py`;
const tasksFor = (folder = 'src/calc') => ({
	Break: { files: { [`${folder}/__init__.py`]: 'def (:\n' } },
	Extend: { run: `${extend('two', '2', folder)}; python -m pytest -q; python -m pytest -q` },
});
const makeVenv = (venv) => `/usr/bin/python3 -m venv --system-site-packages ${venv}; ${venv}/bin/pip install -q -e .`;
const activate = (repo, venv) => Object.assign(repo.env, { VIRTUAL_ENV: venv, PATH: `${venv}/bin:${repo.env.PATH}` });
// From another folder, so that only the install can find the package.
const verify = 'cd tests && python -m pytest -q && calc';

test.each([
	['no configuration', '.venv', {}],
	['link: [.venv]', '.venv', { link: ['.venv'] }],
	['setup: [pip install -e .]', '.venv', { setup: ['pip install -e .'] }],
	['setup, and the environment outside the checkout', '../home/env', { setup: ['pip install -e .'] }],
	["a flat layout's import hook", '.venv', {}, 'calc'],
])('an active venv with an editable install, and %s', async (_, venv, workspace, folder = 'src/calc') => {
	const repo = await toolchainProject({
		sandbox,
		env: offline,
		config: { verify, workspace },
		files: sources('setuptools.build_meta', folder),
		install: makeVenv(venv),
		tasks: tasksFor(folder),
	});
	activate(repo, repo.path(venv));
	const before = fingerprint(repo.path(venv));

	expect(ended(await repo.attempt('Break'), 'stop')).toContain('SyntaxError');
	ended(await repo.attempt('Extend'), 'landed');

	expect(repo.git('show', '--format=', '--name-only')).toBe(`${folder}/__init__.py\ntests/test_calc.py`);
	expect(fingerprint(repo.path(venv))).toBe(before);
});

test("a check that sources the venv gets the workspace's, and pip adds a dependency to that one", async () => {
	const repo = await toolchainProject({
		sandbox,
		env: offline,
		config: { verify: `source .venv/bin/activate\n${verify}` },
		files: {
			...sources('setuptools.build_meta'),
			'../home/extra/pyproject.toml': manifest('extra', 'setuptools.build_meta'),
			'../home/extra/extra.py': 'two = 2\n',
		},
		install: makeVenv('.venv'),
		tasks: {
			...tasksFor(),
			Undeclared: {
				run: `source .venv/bin/activate; pip install ~/extra; ${extend('two', '__import__("extra").two')}`,
			},
			Declared: { run: `echo ~/extra > requirements.txt; ${extend('two', '__import__("extra").two')}` },
		},
	});
	const before = fingerprint(repo.path('.venv'));

	expect(ended(await repo.attempt('Break'), 'stop')).toContain('SyntaxError');
	expect(ended(await repo.attempt('Undeclared'), 'stop')).toContain("No module named 'extra'");
	ended(await repo.attempt('Declared'), 'landed');

	expect(fingerprint(repo.path('.venv'))).toBe(before);
});

test('uv: a break fails, and a task that adds a dependency lands', async () => {
	const repo = await toolchainProject({
		sandbox,
		tools: ['uv'],
		env: offline,
		config: { verify: 'uv run python -m pytest -q && uv run calc' },
		files: {
			...sources('uv_build'),
			'../home/extra/pyproject.toml': manifest('extra', 'uv_build'),
			'../home/extra/src/extra/__init__.py': 'two = 2\n',
		},
		install: 'uv venv --system-site-packages; uv sync; uv build --wheel ~/extra',
		tasks: { ...tasksFor(), Add: { run: `uv add ~/extra/dist/*.whl; ${extend('two', '__import__("extra").two')}` } },
	});
	const before = fingerprint(repo.path('.venv'));

	expect(ended(await repo.attempt('Break'), 'stop')).toContain('SyntaxError');
	ended(await repo.attempt('Add'), 'landed');

	expect(repo.git('show', '--format=', '--name-only')).toBe(
		'pyproject.toml\nsrc/calc/__init__.py\ntests/test_calc.py\nuv.lock',
	);
	expect(fingerprint(repo.path('.venv'))).toBe(before);
});

test('a Python that is no venv and has the checkout installed is named first, and loads the work all the same', async () => {
	const repo = await toolchainProject({
		sandbox,
		env: { ...offline, PIP_BREAK_SYSTEM_PACKAGES: '1' },
		config: { verify: 'cd tests && python3 -m pytest -q' },
		files: sources('setuptools.build_meta'),
		install: '/usr/bin/python3 -m pip install -q --user -e .',
		tasks: { Break: { run: `python3 -m pip install --user -e .; echo 'def (:' > src/calc/__init__.py` } },
	});
	const before = fingerprint(join(repo.home, '.local/lib'));

	const attempt = await repo.attempt('Break');

	expect(ended(attempt, 'stop')).toMatch(/is no virtual environment[^]*step_started[^]*SyntaxError/);
	expect(fingerprint(join(repo.home, '.local/lib'))).toBe(before);
});
