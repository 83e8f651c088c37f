import { count, listSome } from '../../system/words.ts';
import type { AcceptanceSummary } from '../../tracker/accept/summary.ts';
import { dim } from '../style.ts';
import { cleanLine } from '../text.ts';

type Shape = Pick<AcceptanceSummary, 'waves' | 'critical_path' | 'parallelism'>;

export function waveLines({ waves }: Shape): string[] {
	const width = `Wave ${waves.length}`.length;
	return waves.flatMap((wave, index) =>
		wave.map(({ key, title, after }, row) => {
			const label = (row === 0 ? `Wave ${index + 1}` : '').padEnd(width);
			return `  ${dim(label)}  ${key} ${cleanLine(title)}${after.length > 0 ? dim(`  after ${cleanLine(listSome(after))}`) : ''}`;
		}),
	);
}

export function shapeLine({ waves, critical_path, parallelism }: Shape): string {
	const size = `${count(waves.flat().length, 'task')} in ${count(waves.length, 'wave')}`;
	return `${size}, up to ${parallelism} at once. Critical path: ${listSome(critical_path, 12, ' → ')}`;
}
