const find = (selector) => document.querySelector(selector);
const isText = ([kind]) => kind === "text";

/** The lines that the page holds under a name, deflated and in base 64. */
async function linesOf(name) {
  const parts = [...document.querySelectorAll(`script.${name}`)].map((script) =>
    Uint8Array.from(atob(script.textContent), (letter) => letter.charCodeAt(0)),
  );
  const inflated = new Blob(parts).stream().pipeThrough(new DecompressionStream("deflate"));
  return (await new Response(inflated).text()).trimEnd().split("\n");
}

/** Shows the run at any time, which is counted in ticks. */
class Stage {
  constructor(opening, frames, beliefs) {
    Object.assign(this, { opening, frames, beliefs });
    frames.forEach((frame, at) => {
      frame.props ??= frames[at - 1].props;
      frame.looks = frame.looks.map((look, piece) => look ?? frames[at - 1].looks[piece]);
    });
    const font = getComputedStyle(find("canvas")).fontFamily;
    const canvases = [document.createElement("canvas"), document.createElement("canvas"), find("canvas")];
    this.layers = canvases.map((canvas) => new Painter(canvas, opening.size, font));
    find("#stage").style.setProperty("--shape", opening.size[0] / opening.size[1]);
    find("#bar span").textContent = opening.bar.label;
  }

  resize() {
    const [ground] = this.layers;
    const { width, height } = find("#stage").getBoundingClientRect();
    for (const layer of this.layers) layer.resize(width, height);
    ground.paint(this.opening.ground);
    this.believed = null;
    find("#bar i").style.width = `${this.opening.bar.length * ground.zoom}px`;
  }

  numberAt(time) {
    return this.frames.findLastIndex((frame) => frame.tick <= time);
  }

  show(time) {
    const [ground, beliefs, top] = this.layers;
    const number = this.numberAt(time);
    const [frame, next] = this.frames.slice(number, number + 2);
    if (this.believed !== frame.beliefs) {
      const shapes = JSON.parse(this.beliefs[frame.beliefs]);
      beliefs.begin(ground);
      beliefs.paint(shapes.filter((shape) => !isText(shape)));
      [this.believed, this.labels] = [frame.beliefs, shapes.filter(isText)];
    }
    top.begin(beliefs);
    top.paint([...this.trailAt(number), ...frame.props]);
    const share = next?.eased ? (time - frame.tick) / (next.tick - frame.tick) : 0;
    frame.poses.forEach((pose, piece) =>
      top.paint(frame.looks[piece], share ? eased(pose, next.poses[piece], share) : pose),
    );
    top.paint(this.labels);
    find("#clock").textContent = frame.clock;
    find("#words").textContent = frame.words;
  }

  trailAt(number) {
    const { colours, pixels } = this.opening.trail;
    const recent = this.frames.slice(this.numberAt(this.frames[number].since) + 1, number + 1);
    return colours.map((colour, shade) => {
      const stretch = recent.slice(...[shade, shade + 1].map((at) => (at * recent.length) / colours.length));
      return ["stroke", colour, stretch.map((frame) => frame.step).join(""), 0, pixels];
    });
  }
}

function eased([x, y, angle], [nextX, nextY, nextAngle], share) {
  const turn = Math.atan2(Math.sin(nextAngle - angle), Math.cos(nextAngle - angle));
  return [x + (nextX - x) * share, y + (nextY - y) * share, angle + turn * share];
}

class Player {
  constructor(stage) {
    Object.assign(this, { stage, first: stage.frames[0].tick, last: stage.frames.at(-1).tick });
    this.time = this.first;
    this.request = null;
  }

  seek(time) {
    this.time = Math.min(Math.max(time, this.first), this.last);
    find("#timeline").value = Math.floor(this.time);
    this.stage.show(this.time);
  }

  play() {
    if (this.time === this.last) this.seek(this.first);
    let before = null;
    const advance = (now) => {
      const seconds = Math.min((now - (before ?? now)) / 1000, 0.5); // a hidden tab gets no frames
      before = now;
      this.request = requestAnimationFrame(advance);
      this.seek(this.time + seconds * this.stage.opening.pace * find("#speed").value);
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
    const frame = this.stage.frames[this.stage.numberAt(this.time) + count];
    this.stopAt(frame?.tick ?? count * Infinity);
  }
}

function listen(player) {
  const marks = [...find("#marks").children];
  const ticks = marks.map((mark) => Number(mark.dataset.tick));
  const speed = find("#speed");
  const shiftSpeed = (by) => (speed.value = (speed.options[speed.selectedIndex + by] ?? speed).value);
  const keys = {
    " ": () => player.toggle(),
    ArrowLeft: (event) => player.step(event.shiftKey ? -10 : -1),
    ArrowRight: (event) => player.step(event.shiftKey ? 10 : 1),
    Home: () => player.stopAt(player.first),
    End: () => player.stopAt(player.last),
    "[": () => player.stopAt(ticks.findLast((tick) => tick < player.time) ?? player.first),
    "]": () => player.stopAt(ticks.find((tick) => tick > player.time) ?? player.last),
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
  marks.forEach((mark, at) => (mark.onclick = () => player.stopAt(ticks[at])));
  find("#play").onclick = find("canvas").onclick = () => player.toggle();
  find("#back").onclick = () => player.step(-1);
  find("#forward").onclick = () => player.step(1);
  find("#timeline").oninput = (event) => player.seek(Number(event.target.value));
}

async function start() {
  find("#words").textContent = "Loading…";
  const [opening, ...frames] = (await linesOf("frames")).map((line) => JSON.parse(line));
  const player = new Player(new Stage(opening, frames, await linesOf("beliefs")));
  const refit = () => {
    player.stage.resize();
    player.seek(player.time);
  };
  refit();
  new ResizeObserver(refit).observe(find("#stage"));
  listen(player);
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) player.play();
  document.body.dataset.ready = true;
}

start().catch((error) => {
  find("#words").textContent = `This page cannot be played here (${error.message}).`;
  throw error;
});
