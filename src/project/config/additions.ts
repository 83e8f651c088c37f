// Entries that Fuel offers to add to the lists of .fuel/config.yaml.
import { isMap, isSeq } from 'yaml';
import { FuelError } from '../../system/errors.ts';
import { readIfPresent, writeFileAtomic } from '../../system/files.ts';
import { type Project, projectPath } from '../project.ts';
import { parseYaml } from './yaml.ts';

export interface Addition {
	setting: `workspace.${'setup' | 'link'}` | `sandbox.${'read' | 'write' | 'hosts' | 'ports' | 'sockets' | 'env'}`;
	value: string | number;
}

/** A failure that these settings would mend. Its hint shows them. */
export class LackingSettings extends FuelError {
	readonly additions: readonly Addition[];

	constructor(code: string, message: string, { hint, additions }: { hint: string; additions: readonly Addition[] }) {
		super(code, message, { hint });
		this.additions = additions;
	}
}

/** The file keeps its comments, its other settings and its line endings. */
export function writeAdditions(project: Project, additions: readonly Addition[]): void {
	const bytes = readIfPresent(project.configFile);
	const { document } = parseYaml(bytes, projectPath(project, project.configFile));
	if (!isMap(document.contents)) document.contents = document.createNode({});
	for (const { setting, value } of additions) {
		const [section = '', key = ''] = setting.split('.');
		const given: unknown = document.toJS()[section] ?? {};
		if (!isMap(document.get(section))) document.set(section, document.createNode(given));
		const list = document.getIn([section, key]);
		const entries: unknown[] = [Object(given)[key] ?? []].flat();
		if (entries.includes(value)) continue;
		if (isSeq(list)) list.add(document.createNode(value));
		else document.setIn([section, key], document.createNode([...entries, value]));
	}
	const text = document.toString({ lineWidth: 0, flowCollectionPadding: false });
	writeFileAtomic(project.configFile, bytes?.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text);
}
