// How to start a Django, Flask or ASGI app, as a folder's files tell it.

/** Gives a file of the folder, or `undefined` if there is none. */
export type TextOf = (path: string) => Promise<string | undefined>;

/** Where these frameworks' guides put the app. */
const MODULES = ['', 'app/', 'src/'].flatMap((folder) =>
  ['app', 'main', 'server', 'wsgi', 'asgi', '__init__'].map((name) => `${folder}${name}`),
);
const APP = /^([A-Za-z_]\w*)(?: *:[^=\n]+)? *= *(?:\w+\.)?(Flask|FastAPI|Starlette)\(/m;
const FLASK_FACTORY = /^def (create|make)_app\(.*\bFlask\(/ms;

export async function pythonLinesOf(
  textOf: TextOf,
): Promise<{ install: string; start: string } | null> {
  const server = await serverOf(textOf);
  if (!server) return null;
  const hasRequirements = (await textOf('requirements.txt')) !== undefined;
  const isPackage = /^\[project]/m.test((await textOf('pyproject.toml')) ?? '');
  const declared = hasRequirements ? '-r requirements.txt ' : isPackage ? '-e . ' : '';
  return { install: `pip install ${declared}${server.packages}`, start: server.start };
}

async function serverOf(textOf: TextOf): Promise<{ packages: string; start: string } | null> {
  if ((await textOf('manage.py'))?.includes('django'))
    return { packages: 'django', start: 'python3 manage.py runserver --noreload' };
  for (const path of MODULES.filter((each) => each !== '__init__')) {
    const text = (await textOf(`${path}.py`)) ?? '';
    const module = path.replace('/__init__', '').replace('/', '.');
    const [, name, framework] = APP.exec(text) ?? [];
    if (name && framework && framework !== 'Flask') {
      const packages = `${framework.toLowerCase()} uvicorn`;
      return { packages, start: `python3 -m uvicorn ${module}:${name}` };
    }
    if (name ?? FLASK_FACTORY.test(text)) {
      const app = name ? `${module}:${name}` : module;
      return { packages: 'flask', start: `python3 -m flask --app ${app} run` };
    }
  }
  return null;
}
