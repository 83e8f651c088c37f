import { Tracker } from '../../src/tracker/library.ts';

/** The library on a sandbox: it sets up and reads state without starting a process. */
export const trackerOf = ({ root, env }) => new Tracker({ cwd: root, env });
