// Headless Chromium for the review page's tests.
import { existsSync } from 'node:fs';
import { chromium } from 'playwright-core';
import { onPath } from '../support/sandbox.js';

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
