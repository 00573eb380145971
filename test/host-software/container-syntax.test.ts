import { execFileSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import {
  formatBinding,
  formatVolume,
  fullImage,
  parsePorts,
  parseVolume,
  splitWords,
} from '../../src/platforms/host/software/container/syntax.ts';

describe("a container's declaration", () => {
  it.each([String.raw`a  'b c'"d \" \x \$e" f\ g ''`, 'a \\\n  --b=c\\\nd\t"x\ny"', `-c 'echo $HOME; ls | wc'`])(
    'has the command %j split as sh does',
    (text) => {
      const words = execFileSync('sh', ['-c', `printf '%s\\0' ${text}`], { encoding: 'utf8' });
      expect(splitWords(text)).toEqual(words.split('\0').slice(0, -1));
    },
  );

  it.each(['a; b', 'a $B', 'a "$B"', "a 'b", 'a >b', 'a `b`'])('cannot have the command %j', (text) => {
    expect(splitWords(text)).toBeUndefined();
  });

  it.each([
    ['80', ['80']],
    ['0.0.0.0:8080:80/tcp', ['8080:80']],
    ['127.0.0.1::53/udp', ['127.0.0.1::53/udp']],
    ['[::1]:1-2:3-4', ['[::1]:1:3', '[::1]:2:4']],
    ['8000-8010:80', ['8000-8010:80']],
    ['1-2:3-5', undefined],
    ['70000', undefined],
    ['2-1', undefined],
    ['http', undefined],
  ])('reads the ports %s', (text, expected) => {
    expect(parsePorts(text)?.map(formatBinding)).toEqual(expected);
  });

  it.each([
    ['/a//b/:/c/:rw', '/a/b:/c'],
    ['data:/c:z,ro', 'data:/c:ro,z'],
    ['/c', '/c'],
    ['./a:/c', undefined],
    ['data:c', undefined],
  ])('reads the volume %s', (text, expected) => {
    const volume = parseVolume(text);
    expect(volume && formatVolume(volume)).toBe(expected);
  });

  it.each([
    ['nginx', 'docker.io/library/nginx:latest'],
    ['index.docker.io/nginx:1', 'docker.io/library/nginx:1'],
    ['acme/app', 'docker.io/acme/app:latest'],
    ['registry:5000/app', 'registry:5000/app:latest'],
    ['localhost/app:1@sha256:ab', 'localhost/app@sha256:ab'],
  ])('reads the image %s', (text, expected) => {
    expect(fullImage(text)).toBe(expected);
  });
});
