// The options that both filter tasks and set their fields.
export const priority = { value: '0-4', range: { min: 0, max: 4 } } as const;
export const epic = { short: 'e', value: 'EPIC', complete: 'epic' } as const;
export const labels = { value: 'A,B', multiple: true } as const;
