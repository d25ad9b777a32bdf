/// What the agent keeps where. Each name is that of a record in `CMortalAgent/layout.h`.
package enum AgentLayout {
  static let sectionName = "mortal_agent"
  static let magic: UInt = 0x746e_6567_416c_744d
  static let version: UInt = 1

  /// `mortal_agent_header`, which begins with the magic number.
  package enum Header {
    static let version = 8
    static let wrapper = 16
    static let tables = 24
    static let tablesSize = 32
    static let lookEntry = 40
    static let mailbox = 48
    package static let size = 80
  }

  /// `mortal_tables`, which begins with the magic number. Each part has an offset and then a count.
  package enum Tables {
    static let ownAddress = 8
    static let size = 16
    /// The fields so far show that these are the agent's tables.
    package static let identitySize = 24
    static let intervalShift = 24
    static let isFull = 32
    static let samples = 40
    static let stacks = 56
    static let spans = 72
    static let leaves = 88
  }

  /// The offsets in the tables of the stack that a borrowed thread runs on.
  package static let lookStack = 4096..<4096 + 64 << 10
  /// At least the size of `mortal_look_entry`.
  package static let lookEntrySize: UInt = 32

  /// `mortal_sample`, which begins with the complement of its block's address.
  enum Sample {
    static let stack = 8
    static let sizeAndShift = 12
    static let size = 16
    static let shiftBits: UInt32 = 5
  }

  /// `mortal_stack`.
  enum Stack {
    static let origin = 8
    static let test = 12
    static let count = 16
    static let words = 24
    static let resumePoint: UInt = 1 << 63
    static let deepest: UInt = 192
  }

  static let spanShift: UInt = 20
  static let leafSize = 4 << 16
}
