import { findObstacle } from '../../src/sandbox/availability.ts';

/** Tells the tests whether the sandbox starts here, and the developer what is left out if not. */
export default async function trySandbox({ provide }) {
	const obstacle = await findObstacle(process.env);
	provide('hasSandbox', !obstacle);
	if (!obstacle) return;
	const reason = `${obstacle.message} ${obstacle.fix}`;
	if (process.env.REQUIRE_SANDBOX) throw new Error(reason);
	console.warn(`The tests of the sandbox are skipped. ${reason}`);
}
