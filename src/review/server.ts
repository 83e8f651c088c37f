import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { errorCode, FuelError } from '../system/errors.ts';
import { Feed } from './feed.ts';
import { Review, type ReviewOptions } from './review.ts';
import { reviewApp } from './routes.ts';

export interface ReviewServer {
	url: string;
	/** Tells the open pages, stops listening, and gives the comments that were never sent as text. */
	close(): Promise<string>;
}

// Time for the last words to reach the pages.
const farewellMs = 300;

/** Port 0 takes any free one. */
export async function startReviewServer(options: ReviewOptions, port = 0): Promise<ReviewServer> {
	const server = createServer();
	try {
		await once(server.listen(port, '127.0.0.1'), 'listening');
	} catch (error) {
		throw new FuelError('no_port', `The review page cannot listen on port ${port} (${errorCode(error)}).`, {
			hint: 'Name another with --port, or leave --port out to use any free port.',
			cause: error,
		});
	}
	const token = randomBytes(24).toString('base64url');
	const review = new Review(options);
	const feed = new Feed(review, options.session);
	const ending = new AbortController();
	const app = reviewApp({ token, review, feed, ended: once(ending.signal, 'abort').then(() => undefined) });
	const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });
	server.on('request', (request, response) => void listener(request, response));

	const address = server.address();
	return {
		url: `http://127.0.0.1:${typeof address === 'object' ? address?.port : port}/${token}/`,
		async close() {
			feed.end();
			ending.abort();
			const timer = setTimeout(() => server.closeAllConnections(), farewellMs);
			await once(server.close(), 'close');
			clearTimeout(timer);
			return review.unsentText;
		},
	};
}
