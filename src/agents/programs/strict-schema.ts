// Codex sends its output schema in OpenAI's strict mode, which knows few keywords and no optional field.
import type * as z from 'zod';

type Schema = z.core.JSONSchema.JSONSchema;

/** The schema with every field required, and null allowed where a field was optional. */
export function strictSchema(schema: Schema): Schema {
	const { type, description, items, properties, required = [] } = schema;
	const choices = schema.const === undefined ? schema.enum : [schema.const];
	const branches = schema.anyOf ?? schema.oneOf;
	const fields = Object.entries(properties ?? {}).map(([name, field]): [string, Schema] => {
		const strict = strictSchema(asSchema(field));
		return [name, required.includes(name) ? strict : { anyOf: [strict, { type: 'null' }] }];
	});
	return {
		type,
		description,
		enum: choices,
		anyOf: branches?.map(strictSchema),
		items: items === undefined ? undefined : strictSchema(asSchema(items)),
		...(type === 'object' && {
			properties: Object.fromEntries(fields),
			required: fields.map(([name]) => name),
			additionalProperties: false,
		}),
	};
}

/** An answer to the strict schema as an answer to the original: without the nulls that stand for absent fields. */
export function withoutPlaceholders(value: unknown, schema: Schema): unknown {
	const shapes = [schema, ...(schema.anyOf ?? schema.oneOf ?? [])];
	if (Array.isArray(value)) {
		const items = asSchema(shapes.find((shape) => shape.items)?.items);
		return value.map((item) => withoutPlaceholders(item, items));
	}
	if (typeof value !== 'object' || value === null) return value;
	return Object.fromEntries(
		Object.entries(value).flatMap(([name, field]) => {
			const owner = shapes.find((shape) => shape.properties?.[name]);
			if (field === null && !owner?.required?.includes(name)) return [];
			return [[name, withoutPlaceholders(field, asSchema(owner?.properties?.[name]))]];
		}),
	);
}

function asSchema(node: Schema['items']): Schema {
	return typeof node === 'object' && !Array.isArray(node) ? node : {};
}
