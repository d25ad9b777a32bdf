extension Architecture {
  /// The positions are those of `user_regs_struct`, and the numbers those of `syscall_64.tbl`.
  static let x8664 = Architecture(
    elfMachine: 62, generalRegisterCount: 27, instructions: X8664Instructions(),
    threadLocals: .below,
    registers: { words, _ in
      guard words.count >= 27 else { return nil }
      return Registers(
        instructionPointer: words[16], stackPointer: words[19], threadPointer: words[21],
        systemCall: Int(bitPattern: words[15]) < 0 ? nil : words[15], firstArgument: words[14],
        secondArgument: words[13])
    },
    systemCalls: [
      9: .changeMappings, 10: .changeMappings, 11: .changeMappings, 28: .changeMappings,
      56: .clone, 57: .fork, 60: .exitThread, 202: .futex, 231: .exitProcess, 435: .clone3,
    ],
    redZone: 128, returnSlotOfExit: { slot, _ in slot.offset(by: 16) })
}

/// Instructions have no fixed length here, so each pattern is tried at every byte.
private struct X8664Instructions: InstructionPatterns {
  private enum Opcode {
    static let call: UInt8 = 0xe8
    static let jump: UInt8 = 0xe9
    static let load: UInt8 = 0x8b
    static let loadAddress: UInt8 = 0x8d
    static let indirectBranch: UInt8 = 0xff
    /// `push %rbp`, and then `mov %rsp, %rbp`.
    static let makeFrame: [UInt8] = [0x55, 0x48, 0x89, 0xe5]
    /// `pop %rbp`.
    static let dropFrame: UInt8 = 0x5d
  }

  func branchTargets(in code: UnsafeRawBufferPointer, at start: Address) -> [Address] {
    let branches = code.indices.filter { code[$0] == Opcode.call || code[$0] == Opcode.jump }
    // The opcode is followed by four bytes, which count from the end of the instruction.
    return branches.compactMap { offset in
      code.value(Int32.self, at: offset + 1).map { start.offset(by: offset + 5 + Int($0)) }
    }
  }

  func isStub(_ code: UnsafeRawBufferPointer) -> Bool {
    code.starts(with: Opcode.makeFrame) && code.contains(Opcode.dropFrame)
  }

  /// An entry begins with `jmp *offset(%rip)`.
  func linkageSlot(in code: UnsafeRawBufferPointer, at start: Address) -> Address? {
    guard code.starts(with: [Opcode.indirectBranch, 0x25]) else { return nil }
    return code.value(Int32.self, at: 2).map { start.offset(by: 6 + Int($0)) }
  }

  func loadOffsets(in code: UnsafeRawBufferPointer) -> [Int] {
    code.indices.dropLast(2).compactMap { offset in
      guard code[offset] == Opcode.load || code[offset] == Opcode.indirectBranch else { return nil }
      // The top bits of the ModR/M byte say whether an offset of one byte or of four follows.
      return switch code[offset + 1] >> 6 {
      case 1: Int(Int8(bitPattern: code[offset + 2]))
      case 2: code.value(Int32.self, at: offset + 2).map(Int.init)
      default: nil
      }
    }
  }

  /// Finds each `lea offset(%rip), %register`: a prefix, the opcode, ModR/M and four bytes.
  func references(to wanted: Set<Address>, in code: UnsafeRawBufferPointer, at start: Address)
    -> [(instruction: Address, target: Address)]
  {
    let length = 7
    var references: [(instruction: Address, target: Address)] = []
    for offset in 0..<max(0, code.count - length + 1) where code[offset + 1] == Opcode.loadAddress {
      let hasWidePrefix = code[offset] & 0xfb == 0x48
      let countsFromInstruction = code[offset + 2] & 0xc7 == 0x05
      guard hasWidePrefix, countsFromInstruction,
        let distance = code.value(Int32.self, at: offset + 3)
      else { continue }
      let target = start.offset(by: offset + length + Int(distance))
      if wanted.contains(target) { references.append((start.offset(by: offset), target)) }
    }
    return references
  }
}
