"""The words that make a sentence worth parsing."""

from engine.language.extraction.statements import lexicon
from engine.language.extraction.vocabulary import DEMONYMS, word_set

# After a subject, one of these verbs is cue enough.
STRONG_VERBS = lexicon.PASTIMES | word_set(
    """
    live reside move relocate settle grow work report join leave quit resign retire teach study
    major graduate enroll enrol transfer attend speak marry date divorce break split separate die
    pass adopt rescue rehome like love adore enjoy prefer hate dislike detest despise loathe stand
    own buy purchase inherit lease order drive ride sell donate trade scrap ditch lose use switch
    replace swap migrate upgrade cancel uninstall eat drink avoid cut stop suffer recover outgrow
    play practice practise collect watch listen wear train fly visit head commute belong become rent
    accept drop support care fix repair restore design coach foster breed brew raise spend pursue
    land dye walk emigrate immigrate intern freelance manage serve compete race
    win tear sprain fracture dislocate injure undergo publish record battle cope
    shop root abandon bury wean taper miscarry bank inject retrain qualify
    """
)
# These need another cue shortly after them.
WEAK_VERBS = word_set(
    """
    be have get go do take make give come start begin plan learn keep follow put throw turn find
    change host organize organise struggle deal develop build tend hold earn complete finish call
    return pick lead hit wake stay know happen choose try hand close shut book bring tie end pack
    run write welcome deliver
    """
)
VERBS = STRONG_VERBS | WEAK_VERBS
CHANGES = word_set(
    "move relocate join leave quit retire graduate sell adopt switch go become give stop undergo"
    " take start"
)
# "I had to sell the car", "we ended up moving".
LEADING_TO = word_set("had ended wound was were got made")
AFTER_WEAK_VERB = word_set(
    """
    based located headquartered born employed hired promoted fired sacked laid redundant jobless
    allergic allergy diagnosed prescribed fluent member fan lover enthusiast buff addict junkie nerd
    geek fanatic sucker obsessed passionate fond keen partial addicted hooked afraid scared
    terrified job position internship major degree phd master mba diploma school college university
    class course lesson hair eye tattoo beard freckle piercing stutter free carb diet mg pain
    pressure fever rid trip vacation holiday getaway honeymoon cruise party wedding reunion army
    navy military team club band choir old anymore longer love weakness passion person owl runner
    hiker swimmer cyclist reader smoker graduate alum alumna alumnus raised wheelchair brace tall
    phobia tooth boy girl birth resident native crazy church therapy gym living late early relaxing
    boring grade expecting blind sale business collection wear senior junior year town grandmother
    retail finance marketing mohawk mustache moustache scar dimple temper scholarship force interest
    obsession habit hobby trouble eyesight belt company teenager dragon lab family surgery
    transplant debt budget hearing blog podcast channel home healthy care notice resignation knot
    named appointed elected settled enrolled section miscarriage exam fasting freelance redundancy
    together postpartum switched
    """
)
# These are so common that they count only next to the verb.
NEXT_TO_WEAK_VERB = word_set(
    "at from into up down off back over through away new done finished enough"
)
AFTER_OWNER = word_set(
    """
    favorite favourite fav fave hobby life jam forte hero weakness obsession fear passion thing job
    shift major employer hometown home house hair eye allergy language tongue divorce dose day diet
    degree interest pastime skin morning evening daily weekly startup bakery salon restaurant shop
    cafe business store channel goal ambition occupation profession youngest eldest bank week lead
    leader place flat newborn move
    """
)
ADJECTIVES = DEMONYMS | lexicon.TRAITS | lexicon.DIETS | lexicon.COLORS
OFTEN = word_set("always usually often sometimes regularly normally typically every each daily")
VERB_PAIRS = word_set(
    "go_to make_my take_the believe_in look_after sleep_in saving_for saving_up saving_money"
    " tend_to act_in perform_in dye_my"
)
# What someone will do, or is thinking of, is not yet so.
WILL = word_set("will 'll")
MUSING = word_set("thinking considering wondering hoping heard")
# Before "I", one of these makes a question.
INVERTED = word_set("do did can could should would shall will")
BEFORE_ROLE = lexicon.NUMBERS | word_set("a an such kind sort")
BEFORE_TO = word_set("learning try happen choose")
COUNTS = word_set("one two three four five six")
SELF = word_set("i im ive we me")
OWNERS = word_set("my our 's")
BEFORE_VERB = word_set(
    """
    'm 've 're 's 'll am are is have has been do does did don doesn didn haven hasn isn aren 't dont
    doesnt cant isnt can cannot will not never no longer also still now just both all always usually
    often sometimes even too already kinda myself
    """
)
