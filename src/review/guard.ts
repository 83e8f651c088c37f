import { createHash, timingSafeEqual } from 'node:crypto';
import type { HttpBindings } from '@hono/node-server';
import type { MiddlewareHandler } from 'hono';
import { secureHeaders } from 'hono/secure-headers';

const none = ["'none'"];
const self = ["'self'"];

/** The page builds its elements one by one. This makes the browser refuse anything else, and every other host. */
export const pagePolicy = secureHeaders({
	contentSecurityPolicy: {
		defaultSrc: none,
		scriptSrc: self,
		styleSrc: self,
		imgSrc: self,
		connectSrc: self,
		baseUri: none,
		formAction: none,
		frameAncestors: none,
		requireTrustedTypesFor: ["'script'"],
		trustedTypes: none,
	},
	// Keeps the token from sites that a plan links to. With `no-referrer`, some browsers send `Origin: null`.
	referrerPolicy: 'same-origin',
	strictTransportSecurity: false,
	xFrameOptions: 'DENY',
});

/** Lets through only our own page. The token leads the path, as a cookie would go to every port of this machine. */
export function ownPageOnly(token: string): MiddlewareHandler<{ Bindings: HttpBindings }> {
	const expected = digest(token);
	return async (context, next) => {
		const { headers, socket, method } = context.env.incoming;
		// Another name for this address would make the page readable to that name's site.
		const isOwnHost = ['127.0.0.1', 'localhost'].some((name) => headers.host === `${name}:${socket.localPort}`);
		const isOwnOrigin = headers.origin === undefined ? method === 'GET' : headers.origin === `http://${headers.host}`;
		const hasToken = timingSafeEqual(digest(context.req.path.split('/')[1] ?? ''), expected);
		context.header('Cache-Control', 'no-store');
		if (isOwnHost && isOwnOrigin && hasToken) return next();
		return context.text('Open the whole address that Fuel printed in your terminal.\n', 403);
	};
}

function digest(text: string): Buffer {
	return createHash('sha256').update(text).digest();
}
