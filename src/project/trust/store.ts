// An empty file for each trusted value, named by its hash: two commands cannot race, and no secret is copied.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import type { Project } from '../project.ts';
import { type Setting, settingText } from './settings.ts';

/** The values that the user trusts in one clone and its worktrees, kept where no commit reaches. */
export class TrustStore {
	private readonly folder: string;

	constructor(project: Project, { XDG_STATE_HOME: chosen, HOME: home }: NodeJS.ProcessEnv) {
		const state = chosen && isAbsolute(chosen) ? chosen : join(home || homedir(), '.local', 'state');
		this.folder = join(state, 'fuel', 'trust', hash(project.sharedDir));
	}

	has(setting: Setting): boolean {
		return existsSync(this.fileOf(setting));
	}

	add(settings: readonly Setting[]): void {
		for (const setting of settings) {
			mkdirSync(this.folder, { recursive: true, mode: 0o700 });
			writeFileSync(this.fileOf(setting), '');
		}
	}

	clear(): void {
		rmSync(this.folder, { recursive: true, force: true });
	}

	private fileOf(setting: Setting): string {
		return join(this.folder, hash(settingText(setting)));
	}
}

function hash(text: string): string {
	return createHash('sha256').update(text).digest('hex');
}
