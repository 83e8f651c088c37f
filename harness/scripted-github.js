// GitHub's API on loopback, for the real gh. It speaks plain HTTP to github.localhost, and this server is its proxy.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const site = 'http://github.localhost';

/**
 * Serves acme/app, and gives its state to read and to change. `threads` is a list of pages. `headOf(branch)` gives the
 * commit that a branch is at, and `checksOf(commit)` its jobs: a `name`, a `conclusion` and a `log` each.
 */
export async function scriptedGitHub(sandbox, headOf) {
	const github = { pulls: [], threads: [[]], reviews: [], issues: {}, isDown: false };
	Object.assign(github, { checksOf: () => [], isMergeable: () => true });
	const logs = [];
	const shown = (pull) => {
		const sha = headOf(pull.head.split(':')[1]);
		return { ...pull, head: { sha }, base: { ref: pull.base }, mergeable: github.isMergeable(sha) };
	};
	const find = (number) => github.pulls.find((pull) => pull.number === Number(number));
	const routes = {
		'POST /graphql': ({ body: { query, variables } }) => {
			if (query.startsWith('mutation')) {
				find(variables.id.slice(3)).draft = query.includes('convertPullRequestToDraft');
				return { data: {} };
			}
			const page = Number(variables.after ?? 0);
			const pageInfo = { hasNextPage: page + 1 < github.threads.length, endCursor: String(page + 1) };
			return { data: { node: { reviewThreads: { nodes: github.threads[page], pageInfo } } } };
		},
		'GET /pulls': ({ query }) =>
			github.pulls
				.filter(({ head }) => head === query.get('head'))
				.map(shown)
				.reverse(),
		'POST /pulls': ({ body }) => {
			const number = 7 + github.pulls.length;
			const html_url = `${site}/acme/app/pull/${number}`;
			github.pulls.push({ ...body, number, node_id: `PR_${number}`, html_url, state: 'open', merged_at: null });
			return shown(find(number));
		},
		'GET /pulls/*': ({ id }) => shown(find(id)),
		'PATCH /pulls/*': ({ id, body }) => shown(Object.assign(find(id), body)),
		'GET /pulls/*/reviews': () => github.reviews,
		'GET /commits/*/status': () => ({ statuses: [] }),
		'GET /commits/*/check-runs': ({ id }) => ({
			check_runs: github.checksOf(id).map(({ name, conclusion, log }) => ({
				id: logs.push(log),
				name,
				conclusion,
				app: { slug: 'github-actions' },
				output: { title: null, summary: null },
			})),
		}),
		'GET /actions/jobs/*/logs': ({ id }) => logs[id - 1],
		'GET /issues/*': ({ id }) =>
			github.issues[id] && { labels: [], html_url: `${site}/acme/app/issues/${id}`, ...github.issues[id] },
		'GET /issues/*/comments': ({ id }) => github.issues[id].comments,
	};
	const server = createServer(async (request, response) => {
		const body = JSON.parse((await text(request)) || '{}');
		const { pathname, searchParams: query } = new URL(request.url);
		const [id] = /(?<=\/)(\d+|[0-9a-f]{40})(?=\/|$)/.exec(pathname) ?? [];
		const route = routes[`${request.method} ${pathname.replace('/repos/acme/app', '').replace(`/${id}`, '/*')}`];
		const reply = github.isDown ? undefined : route?.({ id, query, body });
		const isText = typeof reply === 'string';
		response.writeHead(reply ? 200 : 404, { 'content-type': isText ? 'text/plain' : 'application/json' });
		response.end(isText ? reply : JSON.stringify(reply ?? { message: 'Not Found' }));
	}).listen(0, '127.0.0.1');
	await once(server, 'listening');
	sandbox.defer(() => server.close());
	Object.assign(sandbox.env, {
		GH_TOKEN: 'scripted',
		GH_NO_UPDATE_NOTIFIER: '1',
		GH_TELEMETRY: '0',
		HTTP_PROXY: `http://127.0.0.1:${server.address().port}`,
		NO_PROXY: '127.0.0.1',
	});
	return github;
}

/** Gives a remote the address of OWNER/app on that host, while git goes on using the folder. */
export function hostRemote(sandbox, remote, owner, folder) {
	const url = `${site}/${owner}/app.git`;
	sandbox.git('config', '--global', `url.${folder}.insteadOf`, url);
	sandbox.git('config', `remote.${remote}.url`, url);
	return url;
}
