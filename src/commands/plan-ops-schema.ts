import { opsJsonSchema } from '../plan/ops/schema.ts';
import { print } from '../terminal/output.ts';

export function run(): void {
	print(JSON.stringify(opsJsonSchema(), undefined, 2));
}
