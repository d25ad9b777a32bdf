import Foundation
import MortalAgent
import MortalNib
import MortalWatch

/// Has the one leak of this program, which both `mortal run` and `mortal check` must find.
final class Screen {
  var onTap: (() -> Void)?
  var taps = 0

  func open() { onTap = { self.taps += 1 } }
}

/// Runs the samples of the manual that no example has.
@main enum App {
  static func showScreens() {
    Screen().open()
    let screen = Screen()
    expectRelease(of: screen)
  }

  static func main() async throws {
    MortalAgent.start()
    showScreens()

    let url = URL(filePath: "league.archive")
    try save(to: url)
    try await saveInBackground(to: url)
    try read(url)
    try await unarchive(
      NSKeyedArchiver.archivedData(withRootObject: "old", requiringSecureCoding: false))
    print(Wall().load(), NibPolicy.iOS)
  }
}
