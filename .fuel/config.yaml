# How Fuel works on its own repository. See docs/configuration.md.
verify:
  - npm run lint
  - npm run typecheck
  - npm test
verify_timeout_seconds: 1800
workspace:
  link: [node_modules]
