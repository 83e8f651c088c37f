// Headless Chromium for the review page's tests.
import { existsSync } from 'node:fs';
import { chromium } from 'playwright-core';
import { onPath } from '../../harness/test-project.js';

const names = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const places = [
	'/Applications/Chromium.app/Contents/MacOS/Chromium',
	'/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
	chromium.executablePath(),
];

export const chromiumBin = process.env.CHROMIUM_BIN || (names.map(onPath).find(Boolean) ?? places.find(existsSync));

export function launchChromium() {
	return chromium.launch({
		executablePath: chromiumBin,
		args: [
			'--disable-gpu',
			'--disable-quic',
			'--disable-background-networking',
			'--disable-component-update',
			'--disable-sync',
		],
	});
}

/** Runs once before the tests, where its words are not lost among their output. */
export function setup() {
	if (chromiumBin) return;
	const message = 'No Chromium was found. Install one, or set CHROMIUM_BIN to Chromium or Chrome.';
	if (process.env.REQUIRE_CHROMIUM) throw new Error(message);
	console.warn(`\nThe review page's browser tests are SKIPPED. ${message}\n`);
}
