import { isAbsolute, relative } from 'node:path';
import { oneLine } from '../system/words.ts';

const subjects = ['command', 'pattern', 'file_path', 'filePath', 'notebook_path', 'dir_path', 'path'];

/** A tool call in one line, such as "Read src/server.ts". Whoever shows it cuts it to fit. */
export function describeCall(tool: string, input: Record<string, unknown>, cwd: string): string {
	const key = subjects.find((name) => typeof input[name] === 'string') ?? '';
	const subject = typeof input[key] === 'string' ? input[key] : '';
	return oneLine(`${tool} ${/path/i.test(key) && isAbsolute(subject) ? relative(cwd, subject) : subject}`);
}
