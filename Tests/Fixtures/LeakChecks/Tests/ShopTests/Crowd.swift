import MortalTesting
import Shop
import Testing

/// A thousand clean tests, most of whose objects go late, and ten that leak in five ways.
struct Crowd {
  @Test(.noLeaks, arguments: 0..<1000) func clean(number: Int) async {
    let screen = trackForLeaks(Screen(cured: true))
    switch number % 5 {
    case 0: screen.open()
    case 1: screen.awaitReply()
    case 2: screen.listen()
    case 3: screen.fadeOut(after: 0.05)
    default: await trackForLeaks(Banner()).show()
    }
  }

  @Test(.noLeaks, arguments: 0..<10) func leaking(number: Int) {
    let screen = trackForLeaks(Screen())
    [screen.open, screen.register, screen.awaitReply, screen.listen, screen.startTimer][
      number % 5]()
  }
}
