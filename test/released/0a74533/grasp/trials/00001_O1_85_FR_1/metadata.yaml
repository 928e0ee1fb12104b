rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 10640011353
  files:
  - duration:
      nanoseconds: 10640011353
    message_count: 212
    path: 00001_O1_85_FR_1.mcap
    starting_time:
      nanoseconds_since_epoch: 1798584667848961582
  message_count: 212
  relative_file_paths:
  - 00001_O1_85_FR_1.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 1798584667848961582
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 1
    topic_metadata:
      name: /trial
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 20
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      serialization_format: cdr
      type: sograb_ros/msg/Trial
      type_description_hash: 
        RIHS01_42bc08615e0407951371df10e8f774068d586612c5e6d14b9f1f83561e3e8385
  - message_count: 104
    topic_metadata:
      name: /joint_states
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 100000
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      serialization_format: cdr
      type: sensor_msgs/msg/JointState
      type_description_hash: 
        RIHS01_a13ee3a330e346c9d87b5aa18d24e11690752bd33a0350f11c5882bc9179260e
  - message_count: 96
    topic_metadata:
      name: /gripper/state
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 100000
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      serialization_format: cdr
      type: sograb_ros/msg/GripperState
      type_description_hash: 
        RIHS01_81ed355d46eb5fa3030b30c438596c1495850e701577452ee03cdc532656030f
  - message_count: 2
    topic_metadata:
      name: /capture
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 20
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      serialization_format: cdr
      type: sograb_ros/msg/Capture
      type_description_hash: 
        RIHS01_eee1a66248500161afbbd5a39e6621e4e5d94ca8015385501942f258898352be
  - message_count: 2
    topic_metadata:
      name: /camera_left/points/xyzrgba
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 10
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      serialization_format: cdr
      type: sensor_msgs/msg/PointCloud2
      type_description_hash: 
        RIHS01_9198cabf7da3796ae6fe19c4cb3bdd3525492988c70522628af5daa124bae2b5
  - message_count: 2
    topic_metadata:
      name: /camera_right/points/xyzrgba
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 10
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      serialization_format: cdr
      type: sensor_msgs/msg/PointCloud2
      type_description_hash: 
        RIHS01_9198cabf7da3796ae6fe19c4cb3bdd3525492988c70522628af5daa124bae2b5
  - message_count: 2
    topic_metadata:
      name: /grasp/object_cloud
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 20
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      serialization_format: cdr
      type: sograb_ros/msg/ObjectCloud
      type_description_hash: 
        RIHS01_3feeb36e77ad2bab3ba405508a1bcec9e9bbba3cbece658568e175a4c9051e69
  - message_count: 1
    topic_metadata:
      name: /grasp/outcome
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 20
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      serialization_format: cdr
      type: sograb_ros/msg/GraspOutcome
      type_description_hash: 
        RIHS01_43ced57a2ba44667bbd0be52fcbfd2f0a08af8c8e51b349e2bb8c38e6723e4a3
  - message_count: 1
    topic_metadata:
      name: /grasp/score
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 20
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      serialization_format: cdr
      type: sograb_ros/msg/GraspScore
      type_description_hash: 
        RIHS01_df3814a23e5175ed0aea34dfcbb2576111b8ec63546c391f32873faaa63f2b09
  - message_count: 1
    topic_metadata:
      name: /grasp/body
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 20
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      serialization_format: cdr
      type: sograb_ros/msg/GraspBody
      type_description_hash: 
        RIHS01_078a297cfb60350ff31ad7007def8004b0ddaecbafa5d8f40adc68b8771ccc2a
  version: 9
