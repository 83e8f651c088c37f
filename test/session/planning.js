import { inOrder } from '../../harness/scripted-api.js';
import { project } from '../support/project.js';

export * from '../../harness/planning.js';

export async function scripted(replies, files) {
	const repo = project(files);
	return { repo, api: await repo.script(inOrder(...replies)) };
}
