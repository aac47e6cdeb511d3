// What the report and the audit page share. Corpus text only ever becomes text nodes.
const DATA = JSON.parse(document.getElementById("data").textContent);
const $ = (id) => document.getElementById(id);

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const counted = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;
