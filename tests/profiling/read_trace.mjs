// usage: node read_trace.mjs FOLDER_OF_NODE_MODULES < TRACE
// Prints each thread's slices as trees, as the engine of Chrome's Performance panel reads them.
import {readFileSync} from 'node:fs';
import {createRequire} from 'node:module';

globalThis.DOMRect = class {};  // The engine is written for a browser.
const engine = createRequire(`${process.argv[2]}/`).resolve('@paulirish/trace_engine');
const model = (await import(engine)).TraceModel.Model.createWithAllHandlers();
await model.parse(JSON.parse(readFileSync(0, 'utf8')));

const tree = ({entry, children}) => ({name: entry.name, args: entry.args, parts: children.map(tree)});
const threads = [...model.parsedTrace().data.Renderer.processes.values()].flatMap(
    process => [...process.threads.values()]);
console.log(JSON.stringify(threads.map(({name, tree: {roots}}) => [name, [...roots].map(tree)])));
