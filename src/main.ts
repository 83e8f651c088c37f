#!/usr/bin/env node
import { runCli } from './commands/cli/cli.ts';

void runCli(process.argv.slice(2)).then((exitCode) => {
	process.exitCode = exitCode;
});
