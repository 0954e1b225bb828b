"""MuJoCo with rangefinder sensors: one shared model, and one MjData per robot.

Install: pip install mujoco==4.2.0
The robot is a sphere on two slide joints and a hinge, without gravity. It is
stepped from a Python loop, once per tick. Contacts are soft and frictionless.
"""

import math
import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import arena
import mujoco

S = arena.SIZE
WALLS = [(-1, -1, S + 1, 0), (-1, S, S + 1, S + 1), (-1, 0, 0, S), (S, 0, S + 1, S)]


def model_xml():
    boxes = "".join(
        f'<geom type="box" pos="{(x0 + x1) / 2} {(y0 + y1) / 2} 0" size="{(x1 - x0) / 2} {(y1 - y0) / 2} 1"/>'
        for x0, y0, x1, y1 in arena.BOXES + WALLS
    )
    sites = sensors = ""
    for i, a in enumerate(arena.ANGLES):
        sites += f'<site name="ray{i}" zaxis="{math.cos(a)} {math.sin(a)} 0"/>'
        sensors += f'<rangefinder site="ray{i}" cutoff="{arena.RANGE}"/>'
    return f"""<mujoco>
      <size memory="100K"/>
      <option timestep="{arena.TICK}" gravity="0 0 0"/>
      <default><geom condim="1"/></default>
      <worldbody>{boxes}
        <body>
          <joint type="slide" axis="1 0 0"/><joint type="slide" axis="0 1 0"/><joint axis="0 0 1"/>
          <geom size="{arena.RADIUS}"/>{sites}
        </body>
      </worldbody>
      <sensor>{sensors}</sensor>
    </mujoco>"""


def build(n):
    model = mujoco.MjModel.from_xml_string(model_xml())
    robots = []
    for pose in arena.starts(n):
        data = mujoco.MjData(model)
        data.qpos[:] = pose
        mujoco.mj_step1(model, data)
        robots.append((data, data.qpos, data.qvel, data.sensordata))

    def advance():
        for data, pose, velocity, rays in robots:
            speed, turn = arena.control(rays.tolist())
            heading = pose[2]
            velocity[:] = speed * math.cos(heading), speed * math.sin(heading), turn
            mujoco.mj_fwdVelocity(model, data)  # or contacts would see the old velocity
            mujoco.mj_step2(model, data)  # solve and integrate
            mujoco.mj_step1(model, data)  # find contacts and sense at the new pose
        return 1

    def observe():
        return [(*pose.tolist(), rays.tolist()) for _, pose, _, rays in robots]

    return advance, observe


if __name__ == "__main__":
    args = arena.parser(__doc__).parse_args()
    arena.report("mujoco", mujoco.__version__, args, build(args.agents)[0])
