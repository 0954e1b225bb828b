const find = (selector) => document.querySelector(selector);
const isText = ([kind]) => kind === "text";

/** Reads the JSON lines that the page stores, deflated and in base 64, in the scripts of class `name`. */
async function readLines(name) {
  const parts = [...document.querySelectorAll(`script.${name}`)].map((script) =>
    Uint8Array.from(atob(script.textContent), (letter) => letter.charCodeAt(0)),
  );
  const inflated = new Blob(parts).stream().pipeThrough(new DecompressionStream("deflate"));
  return (await new Response(inflated).text()).trimEnd().split("\n");
}

/** The picture of the run at any time, in ticks. html_frames.py describes the frames' fields. */
class FrameRenderer {
  constructor(header, frames, beliefs) {
    Object.assign(this, { header, frames, beliefs });
    frames.forEach((frame, at) => {
      frame.props ??= frames[at - 1].props;
      frame.looks = frame.looks.map((look, sprite) => look ?? frames[at - 1].looks[sprite]);
    });
    const font = getComputedStyle(find("canvas")).fontFamily;
    const canvases = [document.createElement("canvas"), document.createElement("canvas"), find("canvas")];
    this.layers = canvases.map((canvas) => new Painter(canvas, header.size, font));
    find("#stage").style.setProperty("--shape", header.size[0] / header.size[1]);
    find("#bar span").textContent = header.bar.label;
  }

  resize() {
    const [ground] = this.layers;
    const { width, height } = find("#stage").getBoundingClientRect();
    for (const layer of this.layers) layer.resize(width, height);
    ground.paint(this.header.ground);
    this.paintedBeliefs = null;
    find("#bar i").style.width = `${this.header.bar.length * ground.zoom}px`;
  }

  /** The index of the last frame at or before `time`. */
  indexAt(time) {
    return this.frames.findLastIndex((frame) => frame.tick <= time);
  }

  show(time) {
    const [ground, beliefs, top] = this.layers;
    const index = this.indexAt(time);
    const [frame, next] = this.frames.slice(index, index + 2);
    if (this.paintedBeliefs !== frame.beliefs) {
      const shapes = JSON.parse(this.beliefs[frame.beliefs]);
      beliefs.begin(ground);
      beliefs.paint(shapes.filter((shape) => !isText(shape)));
      [this.paintedBeliefs, this.labels] = [frame.beliefs, shapes.filter(isText)];
    }
    top.begin(beliefs);
    top.paint([...this.trailAt(index), ...frame.props]);
    const fraction = next?.eased ? (time - frame.tick) / (next.tick - frame.tick) : 0;
    frame.poses.forEach((pose, sprite) =>
      top.paint(frame.looks[sprite], fraction ? interpolate(pose, next.poses[sprite], fraction) : pose),
    );
    top.paint(this.labels);
    find("#clock").textContent = frame.clock;
    find("#words").textContent = frame.words;
  }

  trailAt(index) {
    const { colours, pixels } = this.header.trail;
    const recent = this.frames.slice(this.indexAt(this.frames[index].since) + 1, index + 1);
    return colours.map((colour, shade) => {
      const stretch = recent.slice(...[shade, shade + 1].map((at) => (at * recent.length) / colours.length));
      return ["stroke", colour, stretch.map((frame) => frame.step).join(""), 0, pixels];
    });
  }
}

/** The pose at `fraction` of the way to the next, turning the short way round. */
function interpolate([x, y, angle], [nextX, nextY, nextAngle], fraction) {
  const turn = Math.atan2(Math.sin(nextAngle - angle), Math.cos(nextAngle - angle));
  return [x + (nextX - x) * fraction, y + (nextY - y) * fraction, angle + turn * fraction];
}

/** The playback clock, which plays, pauses, steps and seeks. */
class PlaybackControl {
  constructor(renderer) {
    Object.assign(this, { renderer, first: renderer.frames[0].tick, last: renderer.frames.at(-1).tick });
    this.time = this.first;
    this.request = null;
  }

  seek(time) {
    this.time = Math.min(Math.max(time, this.first), this.last);
    find("#timeline").value = Math.floor(this.time);
    this.renderer.show(this.time);
  }

  play() {
    if (this.time === this.last) this.seek(this.first);
    let before = null;
    const advance = (now) => {
      const seconds = Math.min((now - (before ?? now)) / 1000, 0.5); // a hidden tab gets no frames
      before = now;
      this.request = requestAnimationFrame(advance);
      this.seek(this.time + seconds * this.renderer.header.pace * find("#speed").value);
      if (this.time === this.last) this.pause();
    };
    this.request = requestAnimationFrame(advance);
    find("#play").setAttribute("aria-pressed", true);
  }

  pause() {
    cancelAnimationFrame(this.request);
    this.request = null;
    find("#play").setAttribute("aria-pressed", false);
  }

  toggle() {
    if (this.request === null) this.play();
    else this.pause();
  }

  stopAt(time) {
    this.pause();
    this.seek(time);
  }

  step(count) {
    const frame = this.renderer.frames[this.renderer.indexAt(this.time) + count];
    this.stopAt(frame?.tick ?? count * Infinity);
  }
}

function bindControls(playback) {
  const marks = [...find("#marks").children];
  const ticks = marks.map((mark) => Number(mark.dataset.tick));
  const speed = find("#speed");
  const shiftSpeed = (by) => (speed.value = (speed.options[speed.selectedIndex + by] ?? speed).value);
  const keys = {
    " ": () => playback.toggle(),
    ArrowLeft: (event) => playback.step(event.shiftKey ? -10 : -1),
    ArrowRight: (event) => playback.step(event.shiftKey ? 10 : 1),
    Home: () => playback.stopAt(playback.first),
    End: () => playback.stopAt(playback.last),
    "[": () => playback.stopAt(ticks.findLast((tick) => tick < playback.time) ?? playback.first),
    "]": () => playback.stopAt(ticks.find((tick) => tick > playback.time) ?? playback.last),
    "-": () => shiftSpeed(-1),
    "+": () => shiftSpeed(1),
    "=": () => shiftSpeed(1),
  };
  addEventListener("keydown", (event) => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    keys[event.key](event);
  });
  // Space would also click whichever button has the focus.
  addEventListener("keyup", (event) => event.key === " " && event.preventDefault());
  marks.forEach((mark, at) => (mark.onclick = () => playback.stopAt(ticks[at])));
  find("#play").onclick = find("canvas").onclick = () => playback.toggle();
  find("#back").onclick = () => playback.step(-1);
  find("#forward").onclick = () => playback.step(1);
  find("#timeline").oninput = (event) => playback.seek(Number(event.target.value));
}

async function start() {
  find("#words").textContent = "Loading…";
  const [header, ...frames] = (await readLines("frames")).map((line) => JSON.parse(line));
  const playback = new PlaybackControl(new FrameRenderer(header, frames, await readLines("beliefs")));
  const refit = () => {
    playback.renderer.resize();
    playback.seek(playback.time);
  };
  refit();
  new ResizeObserver(refit).observe(find("#stage"));
  bindControls(playback);
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) playback.play();
  document.body.dataset.ready = true;
}

start().catch((error) => {
  find("#words").textContent = `This page cannot be played here (${error.message}).`;
  throw error;
});
