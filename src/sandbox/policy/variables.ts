// Which variables a command does not get.

const secretName =
	/(^|_)(KEY|PASS|PWD(?<=_PWD)|PAT|AUTH|AUTHORIZATION|CREDENTIALS?|CREDS|DSN|COOKIE|JWT|WEBHOOK|OP_SESSION)(_|$)|(API|ACCESS|PRIVATE)_?KEY|TOKEN(_|$)|SECRET|PASSW(OR)?D|PASSPHRASE/i;
// Such as AUTH_URL, or GIT_CONFIG_KEY_0, without which git fails.
const aboutSecret =
	/^GIT_CONFIG_KEY_|^(?!.*WEBHOOK).*_(UR[LI]|HOST|DOMAIN|DIR|PATH|FILE|NAME|ISSUER|AUDIENCE|ENABLED|TTL)$/i;
const secretValue =
	/-----BEGIN [A-Z ]*PRIVATE KEY|\b(Bearer|Basic) [\w+/=.-]{12}|\b(password|pwd|accountkey)=[^\s;]|^(gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_live_|xox[abpr]-|npm_|AKIA|AIza|eyJ)[\w.-]{16,}$/i;
// It ends at the last `@`, since a name or a password may hold one.
const loginInAddress = /(?<=(ssh)?:\/\/)[^\s/]+@/g;
// They lead to the user's agents, desktop and daemons, none of which is there.
const outside =
	/^(SSH_(AUTH_SOCK|AGENT_PID|ASKPASS)|GPG_AGENT_INFO|GIT_ASKPASS|DBUS_\w+|(WAYLAND_)?DISPLAY|XAUTHORITY|XDG_RUNTIME_DIR|TMUX\w*|VSCODE_\w+|(npm_config_)?(https?_|all_|no_?)?proxy)$/i;
const registryName =
	/^(NPM_|NODE_AUTH_TOKEN$|YARN_|PNPM_|BUN_|COREPACK_|PIP_|UV_|POETRY_|CARGO_REGISTR|GOPROXY$|BUNDLE_)/i;

export function holdsSecret(name: string, value: string): boolean {
	return (secretName.test(name) && !aboutSecret.test(name)) || secretValue.test(value) || passwordsIn(value).length > 0;
}

export function isRegistryVariable(name: string): boolean {
	return registryName.test(name);
}

export function loginsIn(text: string): string[] {
	return text.match(loginInAddress) ?? [];
}

export function passwordsIn(text: string): string[] {
	return loginsIn(text).flatMap((login) => /:(.+)@/.exec(login)?.[1] ?? []);
}

/** SSH needs the user's name, which stays if no password is with it. */
export function withoutLogins(text: string): string {
	return text.replace(loginInAddress, (login, ssh?: string) => (ssh && !login.includes(':') ? login : ''));
}

export interface VariableRules {
	isAllowed: (name: string) => boolean;
	/** Secret, whatever their names. */
	keys: readonly string[];
	/** Those that a registry's settings refer to. Yarn refuses to start if one is not set. */
	blanked: readonly string[];
}

export function filterVariables(
	env: NodeJS.ProcessEnv,
	{ isAllowed, keys, blanked }: VariableRules,
): { env: NodeJS.ProcessEnv; withheld: string[] } {
	const kept: NodeJS.ProcessEnv = {};
	const withheld: string[] = [];
	for (const [name, value] of Object.entries(env)) {
		if (value === undefined || (outside.test(name) && !isAllowed(name))) continue;
		const bare = isRegistryVariable(name) ? withoutLogins(value) : value;
		if (isAllowed(name)) kept[name] = value;
		else if (!keys.includes(name) && !holdsSecret(name, bare)) kept[name] = bare;
		else if (blanked.includes(name) || name.startsWith('GIT_CONFIG_VALUE_')) kept[name] = '';
		else withheld.push(name);
	}
	return { env: kept, withheld };
}
