extension Architecture {
  /// The registers are x0 to x30, the stack pointer, the program counter, the flags, and then
  /// `TPIDR_EL0`. The numbers of the calls are those of `asm-generic/unistd.h`.
  static let arm64 = Architecture(
    elfMachine: 183, generalRegisterCount: 34, instructions: Arm64Instructions(),
    threadLocals: .above,
    registers: { words, instructionAt in
      guard words.count >= 35 else { return nil }
      // Before a thread stops, the kernel forgets its call, and sets it up to make that again.
      let supervisorCall: UInt32 = 0xd400_0001
      let isAboutToCall = instructionAt(words[32]) == supervisorCall
      let hasCalled = instructionAt(words[32] &- 4) == supervisorCall
      return Registers(
        instructionPointer: words[32], stackPointer: words[31], threadPointer: words[34],
        systemCall: isAboutToCall || hasCalled ? words[8] : nil,
        firstArgument: isAboutToCall ? words[0] : nil, secondArgument: words[1])
    },
    systemCalls: [
      93: .exitThread, 94: .exitProcess, 98: .futex, 215: .changeMappings, 220: .clone,
      222: .changeMappings, 226: .changeMappings, 233: .changeMappings, 435: .clone3,
    ],
    // A frame record has the address of its caller's record, and then a return address.
    redZone: 0, returnSlotOfExit: { slot, memory in memory.word(at: slot &- 8)?.offset(by: 8) })
}

/// Every instruction has four bytes. The encodings are those of Arm's reference manual.
private struct Arm64Instructions: InstructionPatterns {
  private struct Instruction {
    let bits: UInt32
    let address: Address

    var destination: Int { Int(bits & 31) }
    var base: Int { Int(bits >> 5 & 31) }
    private var immediate: Int { Int(bits >> 10 & 0xfff) }

    /// For `b` and `bl`.
    var branchTarget: Address? {
      guard bits & 0x7c00_0000 == 0x1400_0000 else { return nil }
      return address.offset(by: 4 * Int(Int32(bitPattern: bits << 6) >> 6))
    }

    /// For `adr`, and for `adrp`, which counts in pages.
    var relativeAddress: Address? {
      guard bits & 0x1f00_0000 == 0x1000_0000 else { return nil }
      let distance = Int(Int32(bitPattern: bits << 8) >> 13) << 2 | Int(bits >> 29 & 3)
      return bits >> 31 == 0
        ? address.offset(by: distance) : address.roundedDown(to: 4096).offset(by: distance << 12)
    }

    /// For `add xN, xM, #number`.
    var addend: Int? { bits & 0xffc0_0000 == 0x9100_0000 ? immediate : nil }
    /// For `ldr xN, [xM, #offset]`.
    var loadOffset: Int? { bits & 0xffc0_0000 == 0xf940_0000 ? 8 * immediate : nil }
  }

  /// `stp x29, x30, [sp, #-16]!` and `ldp x29, x30, [sp], #16`.
  private static let makeFrame: UInt32 = 0xa9bf_7bfd
  private static let dropFrame: UInt32 = 0xa8c1_7bfd

  private func instructions(in code: UnsafeRawBufferPointer, at start: Address = 0)
    -> some Sequence<Instruction>
  {
    stride(from: 0, through: code.count - 4, by: 4).lazy.map {
      Instruction(
        bits: code.loadUnaligned(fromByteOffset: $0, as: UInt32.self), address: start.offset(by: $0)
      )
    }
  }

  func branchTargets(in code: UnsafeRawBufferPointer, at start: Address) -> [Address] {
    instructions(in: code, at: start).compactMap(\.branchTarget)
  }

  func isStub(_ code: UnsafeRawBufferPointer) -> Bool {
    let all = Array(instructions(in: code))
    return all.first?.branchTarget != nil
      || all.first?.bits == Self.makeFrame && all.contains { $0.bits == Self.dropFrame }
  }

  /// An entry has an `adrp` and then an `ldr`, perhaps after a `bti`.
  func linkageSlot(in code: UnsafeRawBufferPointer, at start: Address) -> Address? {
    let first = Array(instructions(in: code, at: start).prefix(3))
    for (page, load) in zip(first, first.dropFirst())
    where page.destination == 16 && load.base == 16 {
      if let address = page.relativeAddress, let offset = load.loadOffset {
        return address.offset(by: offset)
      }
    }
    return nil
  }

  func loadOffsets(in code: UnsafeRawBufferPointer) -> [Int] {
    instructions(in: code).compactMap(\.loadOffset)
  }

  /// An address takes an `adrp` and one `add` or more, between which other instructions may come.
  func references(to wanted: Set<Address>, in code: UnsafeRawBufferPointer, at start: Address)
    -> [(instruction: Address, target: Address)]
  {
    var registers = [Address?](repeating: nil, count: 32)
    var references: [(instruction: Address, target: Address)] = []
    for instruction in instructions(in: code, at: start) {
      if let addend = instruction.addend {
        registers[instruction.destination] = registers[instruction.base]?.offset(by: addend)
      } else if let address = instruction.relativeAddress {
        registers[instruction.destination] = address
      } else {
        continue
      }
      if let value = registers[instruction.destination], wanted.contains(value) {
        references.append((instruction.address, value))
      }
    }
    return references
  }
}
