import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['build/', '.ship/'] },
  js.configs.recommended,
  { rules: { eqeqeq: ['error', 'smart'], 'no-var': 'error', 'prefer-const': 'error' } },
  { files: ['runner/**/*.js'], languageOptions: { globals: globals.browser } },
  { files: ['**/*.mjs', 'tests/**/*.js'], languageOptions: { globals: globals.node } },
];
