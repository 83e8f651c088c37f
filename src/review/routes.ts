import { readFileSync } from 'node:fs';
import type { HttpBindings } from '@hono/node-server';
import { type Context, Hono } from 'hono';
import { streamSSE } from 'hono/streaming';
import * as z from 'zod';
import { modes } from '../plan/model.ts';
import { isFuelError, usageError } from '../system/errors.ts';
import { packagePath } from '../system/package.ts';
import { commentSchema, typedSchema } from './comments.ts';
import type { Feed } from './feed.ts';
import { ownPageOnly, pagePolicy } from './guard.ts';
import { describeFailure, type Review } from './review.ts';

type App = Hono<{ Bindings: HttpBindings }>;

interface Parts {
	token: string;
	review: Review;
	feed: Feed;
	/** Resolves when the pages have been told all there is. */
	ended: Promise<void>;
}

const files = { '': 'text/html', 'page.js': 'text/javascript', 'page.css': 'text/css', 'icon.svg': 'image/svg+xml' };
const modeSchema = z.object({ mode: z.enum(modes).optional() });
const yesSchema = modeSchema.extend({ token: z.string() });
const answerSchema = z
	.object({ question: z.int(), choices: z.array(z.int().nonnegative()), words: z.string().trim().default('') })
	.refine(({ choices, words }) => choices.length > 0 || words !== '', 'Pick a choice or type an answer.');
const readSchema = z.object({ revision: z.int() });
const rangeSchema = z.object({ from: z.coerce.number(), to: z.coerce.number() });

export function reviewApp({ token, review, feed, ended }: Parts): App {
	const app: App = new Hono();
	const at = (path: string): string => `/${token}/${path}`;
	app.use(pagePolicy, ownPageOnly(token));
	app.onError((error, context) =>
		context.text(describeFailure(error), !isFuelError(error) ? 500 : error.code === 'usage' ? 400 : 409),
	);

	app.get(`/${token}`, (context) => context.redirect(at('')));
	for (const [name, type] of Object.entries(files)) {
		// Read now, so that upgrading Fuel does not change the page of a running review.
		const content = readFileSync(packagePath('dist', 'review', name || 'index.html'), 'utf8');
		app.get(at(name), (context) => context.body(content, 200, { 'Content-Type': `${type}; charset=utf-8` }));
	}
	app.get(at('events'), (context) =>
		streamSSE(context, async (stream) => {
			let written = Promise.resolve();
			stream.onAbort(
				feed.add((data) => {
					written = written.then(() => stream.writeSSE({ data }));
				}),
			);
			await ended;
			await written;
		}),
	);
	app.get(at('approval'), (context) => context.json(review.approval(parse(modeSchema, context.req.query()).mode)));
	app.get(at('screenshot'), (context) => {
		const { bytes, type } = review.screenshot(context.req.query('path') ?? '');
		return context.body(new Uint8Array(bytes), 200, { 'Content-Type': type });
	});
	app.get(at('diff'), (context) => {
		const { from, to } = parse(rangeSchema, context.req.query());
		return context.json(review.compare(from, to));
	});

	// It comes with each key, so other pages hear of it only with the feed's next look.
	app.post(at('typed'), async (context) => {
		review.keepTyped(parse(typedSchema, await context.req.json().catch(() => undefined)));
		return context.json({});
	});

	const action = (act: (body: unknown, context: Context) => unknown) => async (context: Context) => {
		await act(await context.req.json().catch(() => undefined), context);
		feed.look();
		return context.json({});
	};
	app.post(
		at('comments'),
		action((body) => review.save(parse(commentSchema, body))),
	);
	app.delete(
		at('comments/:id'),
		action((_, { req }) => review.remove(req.param('id') ?? '')),
	);
	app.post(
		at('read'),
		action((body) => review.mark.advance(parse(readSchema, body).revision)),
	);
	app.post(
		at('send'),
		action(() => review.send()),
	);
	app.post(
		at('answer'),
		action((body) => {
			const { question, choices, words } = parse(answerSchema, body);
			review.answer(question, choices, words);
		}),
	);
	app.post(
		at('approve'),
		action((body) => {
			const yes = parse(yesSchema, body);
			review.approve(yes.token, yes.mode);
		}),
	);
	return app;
}

function parse<Value>(schema: z.ZodType<Value>, input: unknown): Value {
	const result = schema.safeParse(input);
	if (!result.success) throw usageError(z.prettifyError(result.error));
	return result.data;
}
