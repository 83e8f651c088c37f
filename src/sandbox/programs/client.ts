// What an agent program starts in place of bash. Fuel runs the command behind the wall, and stops it if this ends.
import { connect } from 'node:net';
import type { ShellCall, ShellReply } from './protocol.ts';

const [address = '', ...args] = process.argv.slice(2);
const call: ShellCall = { args, cwd: process.cwd() };
const socket = connect(address);
const send = (value: unknown): boolean => socket.write(`${JSON.stringify(value)}\n`);
let held = '';

process.exitCode = 126;
send(call);
if (process.stdin.isTTY) send(null);
else process.stdin.on('data', (bytes) => send(bytes.toString('base64'))).on('end', () => send(null));
socket.setEncoding('utf8').on('data', (text: string) => {
	const lines = (held + text).split('\n');
	held = lines.pop() ?? '';
	for (const reply of lines.map((line): ShellReply => JSON.parse(line)))
		if ('status' in reply) process.exitCode = reply.status;
		else process[reply.stream].write(reply.text);
});
socket.on('error', (error) => {
	if (process.exitCode === 126) process.stderr.write(`Fuel's sandbox could not be reached: ${error.message}\n`);
});
socket.on('close', () => process.stdin.destroy());
