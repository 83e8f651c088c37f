import * as z from 'zod';

const list = <Item extends z.ZodType>(item: Item): z.ZodDefault<z.ZodPreprocess<z.ZodArray<Item>>> =>
	z.preprocess((value) => [value].flat(), z.array(item)).default([]);

const path = z
	.string()
	.trim()
	.regex(/^[^*\0\n]+$/, 'expected the path of a file or folder, with no wildcard');
const host = z
	.string()
	.trim()
	.toLowerCase()
	.regex(
		/^(\*|(\*\.)?[\w-]+(\.[\w-]+)*)(:\d+)?$/,
		'expected a host such as api.example.com, *.example.com or example.com:8443, with no https:// or path',
	)
	.refine((name) => !/^(localhost|127\.[\d.]+)(:|$)/.test(name), 'a port of your own machine goes in sandbox.ports');
const portError = 'expected a port from 1024 to 65535, such as 5432';
const port = z.preprocess(
	(value) => (typeof value === 'string' ? Number(value) : value),
	z.int(portError).min(1024, portError).max(65535, portError),
);
const variable = z
	.string()
	.trim()
	.regex(/^[A-Za-z_]\w*$/, 'expected the name of a variable, without its value');

export const sandboxSettings = {
	sandbox: z
		.strictObject({
			read: list(path).describe('More files and folders that commands may read, such as ~/datasets.'),
			write: list(path).describe('More files and folders that commands may change.'),
			hosts: list(host).describe('More hosts that commands may reach, such as api.example.com or *.example.com.'),
			ports: list(port).describe('Ports on your own machine that commands may reach, such as 5432.'),
			sockets: list(path).describe('Unix sockets that commands may connect to.'),
			env: list(variable).describe('Variables that commands get although they hold a secret.'),
		})
		.prefault({})
		.describe("What a task's commands may reach beyond their workspace."),
};
