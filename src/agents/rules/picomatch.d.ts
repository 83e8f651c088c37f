declare module 'picomatch' {
	export default function picomatch(
		globs: string[],
		options: { dot: boolean; nocase: boolean; nonegate: boolean; noextglob: boolean },
	): (path: string) => boolean;
}
