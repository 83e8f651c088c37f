// The pictures that a check step took. A model names them, so only images that lie in its workspace are kept.
import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { isInside } from '../../project/project.ts';
import { realPath } from '../../system/files.ts';
import { extensionOf, imageTypeOf, maxImageBytes } from '../../system/images.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { CheckOutput } from '../core/contracts.ts';
import { foldId } from '../core/criteria.ts';
import { writeArtifact } from './records.ts';

type Screenshots = CheckOutput['screenshots'];

const most = 10;

/** Call once the step's processes have ended. The paths in `kept` start at the step's folder. */
export function keepScreenshots(
	named: Screenshots,
	workspace: Pick<Workspace, 'root' | 'git'>,
	stepDir: string,
): { kept: Screenshots; reports: string[] } {
	const kept: Screenshots = [];
	const reports = named.slice(0, most).map(({ ac_id, path }) => {
		const bytes = readInside(workspace.git.cwd, resolve(workspace.root, path));
		const type = bytes && imageTypeOf(bytes);
		if (!type)
			return `The screenshot ${path} was not kept: it must be an image in the workspace, of at most ${maxImageBytes / 1e6} MB.`;
		const name = `screenshot-${kept.length + 1}${extensionOf(type)}`;
		writeArtifact(stepDir, name, bytes);
		kept.push({ ac_id: foldId(ac_id), path: `artifacts/${name}` });
		return `A screenshot for ${foldId(ac_id)} is kept as ${resolve(stepDir, 'artifacts', name)}`;
	});
	return { kept, reports: named.length > most ? [...reports, `Only the first ${most} screenshots count.`] : reports };
}

function readInside(top: string, named: string): Buffer | undefined {
	try {
		const path = realPath(named);
		const facts = statSync(path);
		return isInside(top, path) && facts.isFile() && facts.size <= maxImageBytes ? readFileSync(path) : undefined;
	} catch {
		return undefined;
	}
}
