import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../system/package.ts';
import type { Repository } from '../repository.ts';

const name = 'fuel-plan';

/**
 * In a clone that has a remote, lets git merge the ticks and notes of plans. Nothing is committed, and a project that
 * says how its plans merge keeps its way. Gives a sentence for the user the first time.
 */
export async function setUpPlanMerging({ git, commonDir, prefix }: Repository): Promise<string | undefined> {
	const settings = await git.attempt(['config', '--get-regexp', `^(remote\\..*\\.url|merge\\.${name}\\.driver)$`]);
	if (!/^remote\./m.test(settings.stdout)) return undefined;
	const [, , current] = await git.fields(['check-attr', '-z', 'merge', '--', `${prefix}.fuel/plans/plan.md`]);
	if (current !== 'unspecified' && current !== name) return undefined;

	// Git's own merge always follows, so a Fuel that has been removed or moved costs only the conflicts that it spared.
	const fuel = [process.execPath, packagePath('dist/bin/fuel.cjs')].map(quote).join(' ');
	const driver = `${fuel} __share-progress %O %A %B 2>/dev/null; git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B || exit 1`;
	if (!settings.stdout.includes(driver)) await git.run(['config', '--local', `merge.${name}.driver`, driver]);
	if (current === name) return undefined;
	mkdirSync(join(commonDir, 'info'), { recursive: true });
	appendFileSync(join(commonDir, 'info', 'attributes'), `\n**/.fuel/plans/*.md merge=${name}\n`);
	return `Git will merge the ticks and notes of plans in this clone: Fuel added the merge driver ${name}.`;
}

function quote(path: string): string {
	return `'${path.replaceAll("'", "'\\''").replaceAll('%', '%%')}'`;
}
