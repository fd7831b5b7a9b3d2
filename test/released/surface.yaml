# The public surface of release 0.1.0. Later releases add to it, and take nothing away.
python:
  avlen_core.agent:
    Agent: [checkpoint, trigger=None, '*tuned=True']
    Agent.load: [folder=None, trigger=None]
    Agent.reset: [self, rig=None, category=None, budget=3, seed=0]
    Agent.queries_left: null
    Agent.instruct: [self, text, horizon=3]
    Agent.demonstrate: [self, actions, horizon=3]
    Agent.act: [self, observation]
    Agent.watch: [self, observation]
    Agent.obstacles: null
    Agent.floor_plan: null
    Agent.bearing: null
    Agent.ran_out_of_steps: null
    Agent.viewer: [self]
    Agent.foresee: [self, answer, horizon=3]
    Belief: [places, chances, category, category_chance]
    Belief.of: [places, chances, categories, names=]
    Belief.position: null
    Belief.question: null
    Checkpoint: [config]
    Checkpoint.load: [folder=None, needed=None]
    Checkpoint.save: [self, folder, names]
    Move: [action, option, belief]
    Option: null
    Option.AUDIO_GOAL: 0
    Option.LANGUAGE: 1
    Question: [text, belief]
  avlen_core.agent.agent:
    Agent: [checkpoint, trigger=None, '*tuned=True']
    Move: [action, option, belief]
    Outlook: [actions, path, refusal]
    Question: [text, belief]
  avlen_core.agent.narration:
    describe: [route, model]
  avlen_core.agent.mapping:
    FloorPlan: [cells, resolution, origin]
  avlen_core.types:
    ANSWER_STEPS: null
    MOVES: null
    QUERY_BUDGET: null
    ROUTE_STEPS: null
    SAMPLE_RATE: null
    SPEED_OF_SOUND: null
    Action: null
    Action.word: null
    Action.STOP: 0
    Action.FORWARD: 1
    Action.LEFT: 2
    Action.RIGHT: 3
    Array: null
    Camera: [width=64, height=64, fx=32.0, fy=32.0, cx=31.5, cy=31.5, mount_height=1.25, pitch=0.0,
      offset=]
    Camera.from_fov: [width, height, hfov_deg=90.0, mount_height=1.25, pitch=0.0]
    Camera.resized: [self, width, height]
    Camera.rays: [self]
    Ears: [spacing=None]
    Frame: [colour, depth]
    Observation: [frame, audio, odometry]
    Pose: [x=0.0, y=0.0, yaw=0.0]
    Pose.to_world: [self, forward, left]
    Pose.to_local: [self, x, y]
    Pose.then: [self, move]
    Pose.relative_to: [self, origin]
    Rig: [camera=, ears=, sidesteps=False]
    Route: [actions, frames, camera]
  avlen_core.errors:
    UserError: null
    unknown_name: [what, name, known]
  avlen_core.categories:
    CATEGORIES: null
    DOORWAY: null
    FLOOR: null
    LABELS: null
    LANDMARKS: null
    OBJECTS: null
    SOUNDING_OBJECTS: null
    SOUNDSPACES_CATEGORIES: null
    SOUNDS_OF_OBJECT: null
    UNKNOWN: null
    WALL: null
    category_of: [name]
    category_of_label: [label]
    nearest_category: [name]
  avlen_core.world_options:
    ACOUSTICS: null
    BACKENDS: null
    HABITAT_PYTHON: null
    RAYS: null
    MotionOptions: ['*motion=''grid''', '*sound_lasts=''seconds''', '*config=''''']
    MotionOptions.continuous: null
    MotionOptions.check_motion: [self, world]
    WorldOptions: ['*backend=''''', '*acoustics=''''', '*map=''''', '*scene=''''', '*scene_dataset=''''',
      '*sources=''''', '*data=''''', '*habitat_python=''''', '*materials=''''', '*response_cache=''''',
      '*rays=500']
    WorldOptions.sight: null
    WorldOptions.sound: null
    WorldOptions.built_in: null
    WorldOptions.interpreter: null
    WorldOptions.world_values: [self]
    WorldOptions.with_full_paths: [self]
  avlen_core.sim.environment:
    BatchedEnvironment: [episodes, size, max_steps=500]
    BatchedEnvironment.observations: null
    BatchedEnvironment.step: [self, actions]
    Environment: [episode, max_steps=500]
    Environment.pose: null
    Environment.rig: null
    Environment.done: null
    Environment.distance: null
    Environment.step: [self, action]
    Environment.outcome: null
    Environment.directions: [self, steps]
    Environment.route: [self]
    Outcome: [success, geodesic, distance_left, travelled, fewest_actions, actions, sound_seconds]
  avlen_core.sim.episodes:
    MAX_STEPS: null
    MIN_START_METRES: null
    Episode: [scene, goal, category, paths, start, sources, seed, names_category=False, conditions=,
      stated=]
    Episode.told_category: null
    Episode.route: [self, poses, actions]
    Source: [position, clip, level_db, seconds, period=0]
    benchmark_episode: [split, seed, index, sounds=None, 'stream=<Stream.TEST: 3>']
    sample_episode: [scene, sounds, rng, distractor=False, unknown=False]
    sounds_of_split: [split]
  avlen_core.sim.world:
    Draw: null
    Houses: []
    Houses.takes_any_rig: null
    Houses.episode: [self, split, seed, index, sounds, stream]
    Houses.visit: [self, rng]
    World: []
    World.takes_any_rig: null
    World.episodes_a_visit: null
    World.episode: [self, split, seed, index, sounds, stream]
    World.visit: [self, rng]
    World.count: [self, split, stream]
    World.check_count: [self, episodes, split, stream]
    World.training_sounds: [self]
    World.has_distractors: null
  avlen_core.sim.scene:
    REACH: null
    Acoustics: [args, '**kwargs']
    Acoustics.impulse_response: [self, source, pose, ear_height, hrtf]
    Landmark: [category, position, footprint, view_points, height=0.0]
    Landmark.holds: [self, points, margin]
    Point: null
    Scene: [graph, landmarks, sight, acoustics, walls]
    Sight: [args, '**kwargs']
    Sight.render: [self, pose, camera]
    in_reach: [places, landmark, walls]
  avlen_core.sim.seeds:
    Stream: null
    Stream.TRAIN: 1
    Stream.VALIDATION: 2
    Stream.TEST: 3
    generator: [stream, numbers]
  avlen_core.sim.graph:
    ROBOT_RADIUS: null
    UNREACHABLE: null
    NavGraph: [points, neighbours]
    NavGraph.pose: [self, state]
    NavGraph.after: [self, state, action]
    NavGraph.nearest: [self, places]
    NavGraph.outline: [self]
    Paths: [graph, goals]
    Paths.best_actions: [self, state]
    Paths.follow: [self, state, steps]
    State: [node, heading]
    hops: [neighbours, sources]
    lay_grid: [x0, y0, nx, ny, obstacles]
  avlen_core.sim.hrtf:
    AZIMUTHS: null
    ELEVATIONS: null
    HEAD_RADIUS: null
    LEAD: null
    TAPS: null
    Hrtf: [ears, responses]
    Hrtf.diffuse_noise: null
    microphones: [spacing]
    model_head: [radius=0.0875, ear_deg=95.0, pinna_db=7.0]
    read_sofa: [path]
  avlen_core.sim.sounds:
    HEARD_VARIANTS: null
    UNHEARD_VARIANTS: null
    MixedSounds: [base, extra]
    MixedSounds.draw: [self, category, rng]
    RecordedSounds: [folder]
    RecordedSounds.draw: [self, category, rng]
    SoundBank: [args, '**kwargs']
    SoundBank.categories: null
    SoundBank.draw: [self, category, rng]
    SynthesisedSounds: [heard]
    SynthesisedSounds.categories: null
    SynthesisedSounds.draw: [self, category, rng]
    synthesise: [sound, variant]
  avlen_core.sim.conditions:
    Conditions: [camera=, hrtf=, depth_noise=0.0, depth_holes=0.0, useless_colour=False, odometry_noise=0.0,
      gains_db=, noise_floor_db=-75.0, full_scale=1.0]
    Conditions.rig: null
    Conditions.degrade: [self, frame, rng]
    random_conditions: [rng, measured=]
  avlen_core.sim.gym:
    FindSoundEnv: [split='heard', houses='train', render_mode=None]
    FindSoundEnv.metadata: null
    FindSoundEnv.reset: [self, '*seed=None', '*options=None']
    FindSoundEnv.step: [self, action]
    FindSoundEnv.render: [self]
  avlen_core.evaluation.benchmark:
    RESULTS_FORMAT: null
    evaluate: [settings, episodes, workers=1, label='']
    read_results: [path]
    use_one_thread: []
    write_results: [path, settings, records]
  avlen_core.evaluation.metrics:
    METRICS: null
    Estimate: [mean, low, high]
    Exchange: [step, question, answer]
    Record: [index, category, outcome, dialogue, drive=None]
    Record.scores: null
    Record.to_json: [self]
    Record.from_json: [values]
    estimate: [records, metric]
    paired_gain: [records, baseline, metric]
    summarise: [records]
  avlen_core.evaluation.trial:
    Settings: [split='heard', feedback='language', trigger=None, budget=3, seed=0, control=None, validation=False,
      checkpoint=None, sounds=None, world=, motion=]
    Settings.stream: null
  avlen_ros.client:
    Call: [client, goal, on_feedback=None]
    Call.done: null
    Call.cancel: [self]
    SoundFinder: [namespace='', '**node_options']
    SoundFinder.find: [self, seconds=inf, '**goal']
    SoundFinder.start: [self, seconds=60.0, '**goal']
    SoundFinder.result: [self, call, seconds=inf]
    SoundFinder.wait_until: [self, condition, seconds=inf]
commands:
  avlen: [-h, --help, --version]
  avlen demo: [-h, --help, --json, --out, --feedback, --seed, --split, --trigger, --budget, --checkpoint,
    --sounds, --backend, --acoustics, --map, --scene, --scene-dataset, --sources, --data, --habitat-python,
    --materials, --response-cache, --rays, --motion, --sound-lasts, --config]
  avlen eval: [-h, --help, --json, --episodes, --out, --control, --validation, --workers, --feedback,
    --seed, --split, --trigger, --budget, --checkpoint, --sounds, --backend, --acoustics, --map, --scene,
    --scene-dataset, --sources, --data, --habitat-python, --materials, --response-cache, --rays, --motion,
    --sound-lasts, --config]
  avlen report: [-h, --help, --json, --out, --episodes, --few-episodes, --seed, --checkpoint, --sounds,
    --validation, --workers]
  avlen bench: [-h, --help, --json, --steps, --all, --device, --checkpoint]
  avlen listen: [-h, --help, --json, files, --spacing, --checkpoint]
  avlen follow: [-h, --help, --json, texts, --checkpoint]
  avlen language: [-h, --help, --json, --r2r, --rooms, --checkpoint]
  avlen replay: [-h, --help, --json, bag, --out, --config, --category, --spacing, --checkpoint]
  avlen train: [-h, --help, --json, --out, --preset, --recipe, --text-encoder, --stage, --from, --scale,
    --device, --threads, --bfloat16, --ears, --query-cost, --sounds, --seed, --r2r, --r2r-graphs,
    --dialogue, --backend, --acoustics, --map, --scene, --scene-dataset, --sources, --data, --habitat-python,
    --materials, --response-cache, --rays]
  avlen export: [-h, --help, --json, --out, --episode, --seed]
  avlen check: [-h, --help, --json, --deep, --plan, --backend, --acoustics, --map, --scene, --scene-dataset,
    --sources, --data, --habitat-python, --materials, --response-cache, --rays]
  avlen pairs: [-h, --help, --json, r2r, --r2r-graphs, --data, --out]
  avlen ros: [-h, --help]
  avlen ros sim: [-h, --help, --json, --episodes, --oracle, --seed, --split, --trigger, --budget,
    --checkpoint, --sounds, --backend, --acoustics, --map, --scene, --scene-dataset, --sources, --data,
    --habitat-python, --materials, --response-cache, --rays, --motion, --sound-lasts, --config, --video,
    --results, --bag, --rviz, --verbose, --log, --console, --params-file, --namespace]
  avlen ros operator: [-h, --help, --robot, --namespace]
  avlen ros robot: [-h, --help, --oracle, --trigger, --template, --checkpoint, --config, --use-sim-time,
    --rviz, --log, --console, --params-file, --namespace]
  avlen ros check: [-h, --help, --json, --seconds, --clap, --config, --use-sim-time, --namespace]
launch:
  SimOptions:
    motion: grid
    sound_lasts: seconds
    config: ''
    backend: ''
    acoustics: ''
    map: ''
    scene: ''
    scene_dataset: ''
    sources: ''
    data: ''
    habitat_python: ''
    materials: ''
    response_cache: ''
    rays: '500'
    oracle: speaker
    episodes: ''
    seed: '0'
    split: heard
    trigger: ''
    budget: '3'
    checkpoint: ''
    sounds: ''
    video: ''
    results: ''
    params_file: ''
    rviz: 'false'
    namespace: ''
    bag: ''
    log: ''
    console: 127.0.0.1:8765
  RobotOptions:
    config: ''
    oracle: external
    trigger: ''
    checkpoint: ''
    params_file: ''
    namespace: ''
    use_sim_time: 'false'
    rviz: 'false'
    log: ''
    console: 127.0.0.1:8765
nodes: [agent, console, episode_runner, microphones, motion, sim_bridge, speaker, terminal_operator]
interfaces:
  msg/Belief.msg: [std_msgs/Header header, geometry_msgs/Point position, 'geometry_msgs/Point[] places',
    'float32[] chances', string category, float32 category_chance]
  msg/BinauralAudio.msg: [std_msgs/Header header, uint32 sample_rate, 'float32[] left', 'float32[]
      right']
  msg/Decision.msg: [uint8 AUDIO_GOAL=0, uint8 LANGUAGE=1, Move move, uint8 option, Belief belief,
    string question, string instruction]
  msg/Move.msg: [uint8 STOP=0, uint8 FORWARD=1, uint8 LEFT=2, uint8 RIGHT=3, uint8 action]
  msg/SearchState.msg: [std_msgs/Header header, builtin_interfaces/Time since, bool searching, uint8
      code, string message, uint32 step, uint8 option, uint8 queries_left, Belief belief, float32
      bearing, 'geometry_msgs/Pose[] path', 'uint8[] options', 'Utterance[] dialogue']
  msg/Utterance.msg: [bool by_robot, string text]
  srv/GetOutcome.srv: [bool give_up, '---', bool available, uint32 index, string category, bool success,
    float64 geodesic, float64 distance_left, float64 travelled, uint32 fewest_actions, uint32 actions,
    uint32 sound_seconds, uint32 collisions, float64 seconds, 'geometry_msgs/Pose[] poses', 'geometry_msgs/Pose[]
      odometry']
  srv/GetRoute.srv: ['---', 'Move[] moves', 'sensor_msgs/Image[] colour', 'sensor_msgs/Image[] depth',
    sensor_msgs/CameraInfo camera_info, float64 camera_height, float64 camera_pitch]
  srv/Instruct.srv: [string instruction, 'Move[] moves', '---', bool success, string message, 'Move[]
      moves', 'geometry_msgs/Pose[] path']
  srv/ResetEpisode.srv: [uint32 index, '---', string category, uint32 seed, builtin_interfaces/Time
      since]
  action/FindSound.action: [string category, uint8 budget 3, uint32 step_limit 500, uint32 seed 0,
    builtin_interfaces/Time since, BinauralAudio heard, '---', uint8 NONE=0, uint8 ARRIVED=1, uint8
      STEP_LIMIT=2, uint8 CANCELLED=3, uint8 PREEMPTED=4, uint8 INVALID_GOAL=5, uint8 SENSOR_SILENT=6,
    uint8 SENSOR_INVALID=7, uint8 STEP_FAILED=8, uint8 DEACTIVATED=9, uint8 code, string message,
    'Decision[] decisions', '---', uint32 step, Belief belief, uint8 option, uint8 queries_left, bool
      waiting_for_answer, string instruction]
  action/Query.action: [string question, sensor_msgs/Image view, Belief belief, uint8 queries_left,
    float32 seconds_to_answer, '---', string instruction, '---']
  action/Step.action: [Move move, '---', builtin_interfaces/Time stamp, string message, '---']
