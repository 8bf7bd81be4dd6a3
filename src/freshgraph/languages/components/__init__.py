"""Vue, Svelte and Astro components."""
