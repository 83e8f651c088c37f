/** Files and folders that no model is shown. `*` stands for any part of a name. */
export const secretPatterns = [
	'.env .env.* *.env .envrc .dev.vars .netrc .npmrc .pypirc .pgpass .git-credentials .credentials.json',
	'*.pem *.key *.p12 *.pfx *.ppk *.jks *.keystore id_rsa id_dsa id_ecdsa id_ed25519',
	// Git's own folder can hold a token in a remote's address, and would swamp every listing.
	'.git/** .ssh/** .gnupg/** .aws/credentials',
].flatMap((group) => group.split(' '));

/** Exceptions: they hold names, not values. */
export const templatePatterns = [
	'.env.example',
	'.env.sample',
	'.env.template',
	'.env.dist',
	'.env.*.example',
	'example.env',
	'sample.env',
];

export function isSecretFile(path: string): boolean {
	const matches = (pattern: string): boolean =>
		new RegExp(
			`(^|/)${pattern.replace(/\.|\*\*?/g, (mark) => ({ '.': '\\.', '*': '[^/]*' })[mark] ?? '.*')}$`,
			'i',
		).test(path);
	return secretPatterns.some(matches) && !templatePatterns.some(matches);
}
