// What Python is called, and where it lies on a mount.

// The build checks these against the `pyodide` package.
export const PYODIDE_VERSION = '314.0.8';
export const PYTHON_VERSION = '3.14.2';
/** How the tag of a compiled wheel ends. */
export const WHEEL_PLATFORM = '_2026_0_wasm32';

export const PYTHON_MINOR = '3.14';
export const PYTHON_PATH = '/usr/bin/python3';
export const STANDARD_LIBRARY = `/usr/lib/python${PYTHON_MINOR}`;
/** Outside the tree, as `node_modules` is. A fork's changes to it land or go with the fork. */
export const SITE_PACKAGES = `${STANDARD_LIBRARY}/site-packages`;

export const INTERPRETERS: readonly string[] = ['python', 'python3', `python${PYTHON_MINOR}`];

/** Programs of the runtime's own, which need no interpreter. `python3 -m pip` reaches them too. */
export const PYTHON_TOOLS: readonly string[] = ['pip', 'pip3', 'uv', 'venv', 'virtualenv', 'ruff'];

/** Has pip refill `site-packages` for the nearest folder that holds one of the manifests. */
export const PIP_RESTORE = ['pip', '--restore'];
export const PYTHON_MANIFESTS = ['pyproject.toml', 'requirements.txt'];

/** Those that `which` finds. */
export const PYTHON_COMMANDS = [...INTERPRETERS, ...PYTHON_TOOLS.filter((name) => name !== 'venv')];
