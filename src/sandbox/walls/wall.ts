import type { KeeperOptions } from '../keeper.ts';

/** How one system carries out a policy. */
export interface Wall extends Pick<KeeperOptions, 'wall' | 'ports' | 'files'> {
	/** For every command. */
	env: NodeJS.ProcessEnv;
	/** Once the keeper has ended. */
	remove(): void;
}
