// The only ways out of the sandbox's loopback: a proxy to the allowed hosts, and the user's allowed ports.
import { execFileSync } from 'node:child_process';
import { createServer, type IncomingMessage, request } from 'node:http';
import { connect, type Server, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { connect as connectSecurely } from 'node:tls';
import { readIfPresent } from '../system/files.ts';

export interface Network {
	/** Serves a socket that listens inside: as the proxy for port 0, and otherwise as that port of the user's. */
	serve(port: number, server: Server): void;
	/** What makes programs use the proxy. */
	variables(): NodeJS.ProcessEnv;
	close(): void;
}

export function openNetwork(hosts: string[], env: NodeJS.ProcessEnv, onRefused: (host: string) => void): Network {
	const open = new Set<{ destroy(): void }>();
	let address = '';
	const track = (socket: Socket): Socket => {
		open.add(socket);
		return socket.on('error', () => undefined).on('close', () => open.delete(socket));
	};
	const admit = (target: string): URL | string => {
		if (!URL.canParse(target)) return 'Not an address';
		const url = new URL(target);
		if (hosts.some((pattern) => fitsHost(pattern, url))) return url;
		onRefused(url.host);
		return `Fuel's sandbox does not allow ${url.host} (sandbox.hosts)`;
	};

	const proxy = createServer({ requestTimeout: 0 }, (incoming, response) => {
		const url = admit(incoming.url ?? '');
		if (typeof url === 'string') return void response.writeHead(403, url).end(`${url}\n`);
		const via = upstreamFor(url, env);
		const outgoing = request({
			createConnection: () => track(dial(via ?? url, via?.protocol === 'https:')),
			method: incoming.method,
			path: via ? url.href : url.pathname + url.search,
			headers: { ...incoming.headers, ...loginFor(via) },
		});
		outgoing.on('response', (reply) => {
			reply.on('error', () => response.destroy());
			reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers));
		});
		incoming.pipe(outgoing.on('error', () => response.destroy()));
	});
	proxy.on('connect', (incoming: IncomingMessage, client: Duplex, head: Buffer) => {
		const url = admit(`https://${incoming.url}`);
		if (typeof url === 'string') return void client.end(`HTTP/1.1 403 ${url}\r\n\r\n`);
		const via = upstreamFor(url, env);
		const remote = track(dial(via ?? url, via?.protocol === 'https:'));
		const fail = (): void => void client.end(`HTTP/1.1 502 ${url.host} could not be reached\r\n\r\n`);
		remote.once('error', fail).once('connect', () => {
			const headers = Object.entries({ host: incoming.url, ...loginFor(via) }).map((pair) => `${pair.join(': ')}\r\n`);
			// The user's own proxy gives the answer itself.
			if (via) remote.write(`CONNECT ${incoming.url} HTTP/1.1\r\n${headers.join('')}\r\n`);
			else client.write('HTTP/1.1 200 OK\r\n\r\n');
			remote.off('error', fail).write(head);
			join(client, remote);
		});
	});

	return {
		serve(port, server) {
			open.add({ destroy: () => server.close() });
			const bound = server.address();
			if (port === 0 && typeof bound === 'object') address = `http://127.0.0.1:${bound?.port}`;
			server.on('connection', (socket) => {
				track(socket).allowHalfOpen = true;
				if (port === 0) proxy.emit('connection', socket);
				else join(socket, track(connect({ host: 'localhost', port, autoSelectFamily: true, allowHalfOpen: true })));
			});
		},
		variables() {
			const values = { http_proxy: address, https_proxy: address, no_proxy: 'localhost,127.0.0.1,::1,0.0.0.0' };
			const { hostname, port } = new URL(address);
			const java = ['http', 'https'].map((kind) => `-D${kind}.proxyHost=${hostname} -D${kind}.proxyPort=${port}`);
			return {
				...values,
				...Object.fromEntries(Object.entries(values).map(([name, value]) => [name.toUpperCase(), value])),
				YARN_HTTP_PROXY: address,
				YARN_HTTPS_PROXY: address,
				MAVEN_OPTS: [env.MAVEN_OPTS ?? [], java, '-Daether.connector.http.useSystemProperties=true'].flat().join(' '),
				GRADLE_OPTS: [env.GRADLE_OPTS ?? [], java].flat().join(' '),
			};
		},
		close: () => open.forEach((each) => each.destroy()),
	};
}

/** Without a port, a pattern stands for the two of the web. */
export function fitsHost(pattern: string, { hostname, port }: Pick<URL, 'hostname' | 'port'>): boolean {
	const [name = '', allowedPort] = pattern.split(':');
	const isWeb = (number = ''): boolean => ['', '80', '443'].includes(number);
	if (isWeb(allowedPort) ? !isWeb(port) : allowedPort !== port) return false;
	return name.startsWith('*') ? hostname.endsWith(name.slice(1)) : hostname === name;
}

/** The ports that something listens on outside the sandbox. No connection is made. */
export function listeningPorts(): number[] {
	if (process.platform === 'darwin') {
		const table = execFileSync('/usr/sbin/netstat', ['-an', '-p', 'tcp'], { encoding: 'utf8' });
		return [...table.matchAll(/\.(\d+)\s+\S+\s+LISTEN/g)].map(([, port]) => Number(port));
	}
	const table = ['tcp', 'tcp6'].map((name) => readIfPresent(`/proc/net/${name}`)).join('');
	return [...table.matchAll(/:(\w{4}) 0+:0000 0A /g)].map(([, port = '']) => Number.parseInt(port, 16));
}

function join(left: Duplex, right: Duplex): void {
	left.on('error', () => right.destroy()).pipe(right);
	right.on('error', () => left.destroy()).pipe(left);
}

function dial({ hostname: host, port, protocol }: URL, isSecure: boolean): Socket {
	const options = { host, port: Number(port || (protocol === 'https:' ? 443 : 80)) };
	return isSecure ? connectSecurely({ ...options, servername: host }) : connect(options);
}

/** The proxy that the user's own programs would go through. */
function upstreamFor({ protocol, hostname }: URL, env: NodeJS.ProcessEnv): URL | undefined {
	const read = (name: string): string => env[name] || env[name.toUpperCase()] || '';
	const exempt = read('no_proxy').match(/[^\s,]+/g) ?? [];
	if (exempt.some((name) => name === '*' || `.${hostname}`.endsWith(name.replace(/^\*?\.?/, '.')))) return undefined;
	const address = read(`${protocol.slice(0, -1)}_proxy`).replace(/^(?!\w+:\/\/)(?=.)/, 'http://');
	return URL.canParse(address) ? new URL(address) : undefined;
}

function loginFor(via: URL | undefined): Record<string, string> {
	if (!via?.username) return {};
	const login = Buffer.from(decodeURIComponent(`${via.username}:${via.password}`)).toString('base64');
	return { 'proxy-authorization': `Basic ${login}` };
}
