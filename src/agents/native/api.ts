// An agent that is nothing but an API and Fuel's own tool loop.
import * as z from 'zod';
import { errorMessage } from '../../system/errors.ts';
import { type Agent, type AgentRequest, type AgentResult, type Failure, type Usage, withoutMemory } from '../agent.ts';
import { apiFailure, brief, missingKey, noUsage, stopped, usageLimit } from '../failures.ts';
import { readRules } from '../rules/rules.ts';
import { withShell } from '../shell.ts';
import { runToolLoop } from './tool-loop.ts';
import type { Api, Connection } from './types.ts';

const sdkError = z.object({
	status: z.number().optional().catch(undefined),
	code: z.string().optional().catch(undefined),
	// Naming Headers loads all of fetch, which most runs never need.
	headers: z
		.custom<Headers>((value) => value instanceof Headers)
		.optional()
		.catch(undefined),
});

// A local server takes any key, but the SDKs refuse to start without one.
const anyKey = 'none';

interface Endpoint {
	variable: string;
	address: string | undefined;
	key: string | undefined;
	problem: Failure | undefined;
}

export function apiAgent(api: Api): Agent {
	return {
		reportsCost: false,
		open: (setup) => withoutMemory(setup, (request) => answer(api, request)),
		async inspect({ env }) {
			const endpoint = endpointOf(api, env);
			const connection = await api.connect(endpoint.key ?? anyKey, endpoint.address);
			const { program } = connection;
			if (endpoint.problem) return { program, payer: 'nobody', problem: endpoint.problem };
			const payer = endpoint.key ? `an API key (${endpoint.variable})` : `the server at ${hostOf(endpoint.address)}`;
			try {
				await connection.probe({ timeout: 15_000, maxRetries: 1 });
				return { program, payer };
			} catch (error) {
				// Not every server lists its models, and not every key may.
				const failure = explain(api, endpoint, connection, error);
				const isReal = failure.kind === 'unavailable' || (failure.kind === 'login' && !/scope/.test(failure.message));
				return { program, payer, problem: isReal ? failure : undefined };
			}
		},
	};
}

async function answer(api: Api, request: AgentRequest): Promise<AgentResult> {
	const endpoint = endpointOf(api, request.env);
	if (endpoint.problem) return { status: 'failed', failure: endpoint.problem, usage: noUsage };
	const connection = await api.connect(endpoint.key ?? anyKey, endpoint.address);
	const usage: Usage = { ...noUsage, costUsd: null };
	const rules = readRules(request);
	try {
		// Also without the sandbox, the model's commands have no use for its key.
		const finish = await withShell(request, rules, { env: { [endpoint.variable]: undefined } }, (shell) =>
			runToolLoop(connection, { ...request, ...rules, shell }, api, usage),
		);
		return { ...finish, usage };
	} catch (error) {
		const failure = request.signal.aborted ? stopped : explain(api, endpoint, connection, error);
		request.log('stderr', `${failure.message}\n`);
		return { status: 'failed', failure, usage };
	}
}

function endpointOf({ settings, variables }: Api, env: NodeJS.ProcessEnv): Endpoint {
	const variable = settings.api_key_env ?? variables.key;
	const address = settings.base_url ?? (env[variables.address] || undefined);
	const problem = missingKey(address ? settings.api_key_env : variable, env);
	return { variable, address, key: env[variable]?.trim() || undefined, problem };
}

function explain({ title }: Api, { variable, address }: Endpoint, connection: Connection, error: unknown): Failure {
	if (connection.isUnreachable(error)) {
		return {
			kind: 'unavailable',
			isOutage: true,
			message: `${address ? `The server at ${hostOf(address)}` : title} could not be reached.`,
			hint: address ? "Start the server, or check the agent's base_url." : 'Check the connection.',
		};
	}
	const { status, code, headers } = sdkError.safeParse(error).data ?? {};
	const said = code ? `${errorMessage(error)} (${code})` : errorMessage(error);
	const seconds = Number(headers?.get('retry-after'));
	if (status === 429 && seconds > 0) return usageLimit(brief(said), Date.now() + seconds * 1000);
	return apiFailure(title, status, said, `Set ${variable} to a valid key.`);
}

function hostOf(address = ''): string {
	return URL.canParse(address) ? new URL(address).host : address;
}
