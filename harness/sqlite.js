// The version of better-sqlite3 that Fuel uses on this Node.
export const sqlitePackage = process.versions.node.startsWith('20.') ? 'better-sqlite3' : 'better-sqlite3-13';
export const { default: Sqlite } = await import(sqlitePackage);
