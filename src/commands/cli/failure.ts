import { errorMessage, explainError, FuelError } from '../../system/errors.ts';
import { fuelVersion } from '../../system/package.ts';
import { findProject } from '../../project/project.ts';
import { note, toJson } from '../../terminal/output.ts';
import { clean } from '../../terminal/text.ts';
import { isDamage, setDatabaseAside } from '../../tracker/db/damage.ts';

/** Prints the cause and the next step, and gives the exit code. */
export function reportFailure(error: unknown, cwd: string, json: boolean): number {
	const { code, message, hint, exitCode } = isDamage(error)
		? setDatabaseAside(findProject(cwd))
		: (explainError(error) ?? asFault(error));
	note(json ? toJson({ error: { code, message, hint: hint ?? null } }) : clean(hint ? `${message}\n${hint}` : message));
	if (process.env.FUEL_DEBUG && error instanceof Error) note(clean(error.stack ?? ''));
	return exitCode;
}

function asFault(error: unknown): FuelError {
	return new FuelError('internal', `Fuel failed unexpectedly: ${errorMessage(error)}`, {
		hint: `This is a bug in Fuel ${fuelVersion()} (Node ${process.versions.node}). Set FUEL_DEBUG=1 for a trace to report.`,
	});
}
