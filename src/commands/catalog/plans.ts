import type { CommandSpec } from '../support/spec.ts';

export const planCommands: CommandSpec[] = [];
