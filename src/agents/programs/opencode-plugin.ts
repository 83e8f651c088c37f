// OpenCode asks the model before its MCP servers have connected, but it waits for a plugin.
import type { ToolServer } from './tool-server.ts';

/** The source of a plugin that gives OpenCode the server's tools, each as `fuel_NAME`. */
export function pluginSource({ url, token }: ToolServer): string {
	return `
async function ask(method, params) {
	const response = await fetch(${JSON.stringify(url)}, {
		method: 'POST',
		headers: { authorization: ${JSON.stringify(`Bearer ${token}`)} },
		body: JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }),
	});
	const events = await response.text();
	return JSON.parse(events.slice(events.indexOf('{'))).result;
}

const toPart = ({ type, text, mimeType, data }) =>
	type === 'text' ? { type, text } : { type: 'file', mime: mimeType, uri: 'data:' + mimeType + ';base64,' + data };

export default {
	id: 'fuel',
	async setup(context) {
		const { tools } = await ask('tools/list');
		await context.tool.transform((registry) => {
			for (const { name, description, inputSchema } of tools) {
				const execute = async (input) => ({
					content: (await ask('tools/call', { name, arguments: input })).content.map(toPart),
				});
				registry.add({ name: 'fuel_' + name, description, input: inputSchema, options: { codemode: false }, execute });
			}
		});
	},
};
`;
}
